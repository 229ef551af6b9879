Feature: Operations

  Background:
    Given the entity "customers" with the key "id"

  @ACME-1
  Scenario: An insert
    When the source inserts
      | id: INT | name: STRING | age: INT |
      | 7       | Ada          | 36       |
    Then the streams match the golden file

  @ACME-2
  Scenario: An update
    When the source updates
      | id: INT | name: STRING | age: INT |
      | 7       | Ada          | 36       |
      | 7       | Ada          | 37       |
    Then the streams match the golden file

  @ACME-2
  Scenario: An update with no old row
    When the source sends
      | op     | id: INT | name: STRING |
      | update | 7       | Ada          |
    Then the streams match the golden file

  @ACME-3
  Scenario: A delete with the whole row
    When the source deletes
      | id: INT | name: STRING | age: INT |
      | 7       | Ada          | 37       |
    Then the streams match the golden file

  @ACME-3
  Scenario: A delete with only the key
    When the source deletes
      | id: INT |
      | 7       |
    Then the streams match the golden file

  # With "the write may fail", the page records whether your sink refuses the write.
  @ACME-4
  Scenario: A truncate
    When the source truncates
    Then the write may fail
    And the streams match the golden file

  @ACME-5
  Scenario: Changes of one row keep their order
    When the source sends
      | op     | id: INT | name: STRING |
      | insert | 7       | Ada          |
      | before | 7       | Ada          |
      | update | 7       | Grace        |
      | delete | 7       | Grace        |
    And the source inserts
      | id: INT | name: STRING |
      | 7       | Edsger       |
    Then the streams match the golden file

  @ACME-5
  Scenario: The same change twice
    When the source inserts
      | id: INT |
      | 7       |
      | 7       |
    Then the streams match the golden file

  @ACME-6
  Scenario: A snapshot and then a live change
    When the source inserts
      | snapshot | id: INT | name: STRING |
      | true     | 1       | Ada          |
      | false    | 2       | Grace        |
    Then the streams match the golden file
