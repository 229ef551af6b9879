@ACME-12
Feature: Keys

  Scenario: A key of two columns
    Given the entity "order_lines" with the keys "order", "line"
    When the source inserts
      | line: INT | order: STRING | item: STRING |
      | 2         | A-17          | tea          |
    Then the streams match the golden file

  Scenario: Keys that hold separators
    Given the entity "pairs" with the keys "a", "b"
    When the source inserts
      | a: STRING | b: STRING |
      | x:y       | z         |
      | x         | y:z       |
    Then the streams match the golden file

  Scenario: An update changes the key
    Given the entity "customers" with the key "id"
    When the source updates
      | id: INT | name: STRING |
      | 7       | Ada          |
      | 8       | Ada          |
    Then the streams match the golden file

  Scenario: A table with no key
    Given the entity "visits" with no key
    When the source inserts
      | page: STRING |
      | /home        |
    Then the write may fail
    And the streams match the golden file

  Scenario: Two tables, one of them in a schema
    Given the entity "customers" with the key "id"
    When the source inserts 1 row
    Given the entity "orders" with the key "id"
    And the entity's schema is shop
    When the source inserts 1 row
    Then the streams match the golden file
