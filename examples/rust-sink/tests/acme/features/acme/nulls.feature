@ACME-11
Feature: Nulls

  Background:
    Given the entity "customers" with the key "id"

  Scenario: Null, empty text, the word null and a missing column
    When the source inserts
      | id: INT | note: STRING |
      | 1       | null         |
      | 2       | ""           |
      | 3       | "null"       |
      | 4       | (absent)     |
    Then the streams match the golden file

  Scenario: Nulls beside zero and false
    When the source inserts
      | id: INT | age: INT | active: BOOLEAN | born: LOCAL_DATE | photo: BYTE_ARRAY |
      | 1       | null     | null            | null             | null              |
      | 2       | 0        | false           | 1970-01-01       | AA==              |
    Then the streams match the golden file

  Scenario: An update sets one column to null and leaves another out
    When the source updates
      | id: INT | age: INT | biography: STRING |
      | 7       | 36       | A long text       |
      | 7       | null     | (absent)          |
    Then the streams match the golden file
