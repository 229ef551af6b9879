Feature: Null columns
  A stream's field cannot be null, so the flat layout lists null columns or writes a sentinel.

  @FLAT-5
  Scenario: A null column is listed
    Given the entity "customers" with the key "id"
    When the source inserts
      | id: INT | full_name: STRING | age: INT |
      | 7       | Ada               | null     |
    Then the last entry has no field "age"
    And its field "_nulls" is ["age"]
    And the streams match the golden file
