Feature: Values
  Each type, with the values that sinks most often get wrong.

  Background:
    Given the entity "samples" with the key "id"

  @ACME-7
  Scenario: Text in other scripts
    When the source inserts
      | id: INT | v: STRING |
      | 1       | Grüße     |
      | 2       | Ελλάδα    |
      | 3       | "😀"       |
      | 4       | "e\u0301" |
    Then the streams match the golden file

  @ACME-7
  Scenario: Text that needs escaping
    When the source inserts
      | id: INT | v: STRING                    |
      | 1       | " padded\t"                  |
      | 2       | "a\r\nb"                     |
      | 3       | "\"quoted\" \\ and a, comma" |
      | 4       | "a\u0000b"                   |
      | 5       | a<b>&amp;                    |
    Then the streams match the golden file

  @ACME-7
  Scenario: Text that looks like another type
    When the source inserts
      | id: INT | v: STRING       |
      | 1       | 007             |
      | 2       | 1.0E7           |
      | 3       | true            |
      | 4       | "{\"a\": 1.50}" |
    Then the streams match the golden file

  @ACME-7
  Scenario: Bytes
    When the source inserts
      | id: INT | v: BYTE_ARRAY |
      | 1       | wygA/w==      |
      | 2       | ++//          |
      | 3       | ""            |
    Then the streams match the golden file

  @ACME-7
  Scenario: A type that the source does not know
    When the source inserts
      | id: INT | v: OTHER   |
      | 1       | "(1.5, 2)" |
    Then the streams match the golden file

  @ACME-8
  Scenario: Small integers at their limits
    When the source inserts
      | id: INT | tiny: BYTE | small: SHORT | v: INT      |
      | 1       | -128       | -32768       | -2147483648 |
      | 2       | 127        | 32767        | 2147483647  |
    Then the streams match the golden file

  @ACME-8
  Scenario: Integers that a double cannot hold
    When the source inserts
      | id: INT | v: LONG              |
      | 1       | 9007199254740993     |
      | 2       | -9223372036854775808 |
      | 3       | 9223372036854775807  |
    Then the streams match the golden file

  @ACME-8
  Scenario: An integer beyond 64 bits
    When the source inserts
      | id: INT | v: BIG_INTEGER                 |
      | 1       | 123456789012345678901234567890 |
    Then the streams match the golden file

  @ACME-8
  Scenario: Decimals
    When the source inserts
      | id: INT | v: BIG_DECIMAL                 |
      | 1       | 23.50                          |
      | 2       | -0.000000001                   |
      | 3       | 7E+3                           |
      | 4       | 12345678901234567890.123456789 |
    Then the streams match the golden file

  @ACME-8
  Scenario: Floating point numbers
    When the source inserts
      | id: INT | single: FLOAT | double: DOUBLE         |
      | 1       | 0.1           | 0.1                    |
      | 2       | 3.4028235E38  | 1.0E-7                 |
      | 3       | -1.5          | 1.7976931348623157E308 |
    Then the streams match the golden file

  @ACME-8
  Scenario: Floating point values that are not numbers
    When the source inserts
      | id: INT | v: DOUBLE |
      | 1       | NaN       |
      | 2       | Infinity  |
      | 3       | -Infinity |
    Then the write may fail
    And the streams match the golden file

  @ACME-9
  Scenario: Dates
    When the source inserts
      | id: INT | v: LOCAL_DATE |
      | 1       | 2024-02-29    |
      | 2       | 0001-01-01    |
      | 3       | 9999-12-31    |
    Then the streams match the golden file

  @ACME-9
  Scenario: Times of day
    When the source inserts
      | id: INT | local: LOCAL_TIME  | zoned: OFFSET_TIME |
      | 1       | 00:00:00           | 00:00:00Z          |
      | 2       | 23:59:59.999999999 | 13:05:09.005-03:30 |
    Then the streams match the golden file

  @ACME-9
  Scenario: Local dates with times
    When the source inserts
      | id: INT | v: LOCAL_DATE_TIME            |
      | 1       | 2016-10-15T02:15:00           |
      | 2       | 1969-12-31T23:59:59.999999999 |
    Then the streams match the golden file

  @ACME-9
  Scenario: Instants
    When the source inserts
      | id: INT | v: OFFSET_DATE_TIME              |
      | 1       | 2016-10-15T02:15:15Z             |
      | 2       | 2016-10-15T02:15:15.123456+05:45 |
      | 3       | 1970-01-01T00:00:00Z             |
    Then the streams match the golden file

  @ACME-10
  Scenario: Booleans
    When the source inserts
      | id: INT | v: BOOLEAN |
      | 1       | true       |
      | 2       | false      |
    Then the streams match the golden file

  @ACME-10
  Scenario: Arrays
    When the source inserts
      | id: INT | v: ARRAY                      |
      | 1       | []                            |
      | 2       | [INT 1, "a", null]            |
      | 3       | [[true], [BIG_DECIMAL 23.50]] |
    Then the write may fail
    And the streams match the golden file

  @ACME-10
  Scenario: Maps
    When the source inserts
      | id: INT | v: MAP                                                    |
      | 1       | {}                                                        |
      | 2       | {name: "Ada", "born on": LOCAL_DATE 1815-12-10, tags: []} |
    Then the write may fail
    And the streams match the golden file
