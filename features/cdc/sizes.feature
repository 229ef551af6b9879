@sizes
Feature: Sizes
  Each count, length and depth of the input goes past the limits that programs have. The contract lists how far.

  Background:
    Given the setting includeBeforeImage is true
    And the entity "t" with the key "id"

  @DLV-1 @DLV-2 @OP-1 @CONN-4 @CONN-5 @TRIM-2
  Scenario: A write of many changes
    Given the connection setting databaseName is 2
    And the settings
      | pipelineBatchSize | 10100   |
      | trimStrategy      | MAXLEN  |
      | trimMaxLen        | 1000000 |
    When the source inserts 17000 rows
    Then the write goes out in batches of 10100, 6900
    And every XADD comes from a connection named "gluesync-redis-streams"
    And the stream "t" holds the rows 1 to 17000

  @DLV-1 @DLV-2
  Scenario: A write of many batches
    Given the setting pipelineBatchSize is 1
    When the source inserts 1100 rows
    Then the stream "t" holds the rows 1 to 1100

  @DLV-5 @DLV-4 @keep-id=a-cut-late-in-a-long-write
  Scenario: A disconnect late in a long write
    Given the connection is cut after XADD 1150
    When the source inserts 1300 rows
    Then the streams match the reference encoder

  @DLV-6 @DLV-4
  Scenario Outline: An error late in a long write
    Given the setting pipelineBatchSize is <batch>
    And XADD 1190 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts 1200 rows
    Then the write fails

    Examples:
      | case             | batch |
      | in a long batch  | 1200  |
      | in a later batch | 100   |

  @DLV-2 @DLV-1 @VAL-1
  Scenario: A batch of many megabytes, to a server that is slow to read
    Given the server stops reading for 200 ms
    When the source inserts 300 rows with a text of 29000 characters
    Then the write goes out in batches of 300
    And the streams match the reference encoder

  @FLAT-4 @FLAT-5 @FLAT-7 @JSON-2
  Scenario Outline: A row of many columns
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "c1"
    When the source inserts, updates and deletes a row of 4200 columns
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-1 @META-4 @FLAT-4
  Scenario Outline: A key of many columns
    Given the setting payloadLayout is <case>
    And the entity "t" with 300 key columns
    When the source inserts, updates and deletes a row of 310 columns
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-2
  Scenario: A mapping of many columns
    Given the entity "t" with the key "c1"
    And the key mapping
      | keys | c1, c2, c3, c4, c5, c6, c7, c8, c9, c10, c11, c12, c13, c14, c15, c16, c17, c18, c19, c20, c21, c22, c23, c24, c25, c26, c27, c28, c29, c30, c31, c32, c33, c34, c35, c36, c37, c38, c39, c40, c41, c42, c43, c44, c45, c46, c47, c48, c49, c50, c51, c52, c53, c54, c55, c56, c57, c58, c59, c60, c61, c62, c63, c64, c65, c66, c67, c68, c69, c70 |
    When the source inserts, updates and deletes a row of 80 columns
    Then the streams match the reference encoder

  @KEY-3 @DLV-1 @META-1
  Scenario: Many entities
    When the source inserts a row into each of 1100 entities
    Then the streams match the reference encoder

  @VAL-1 @VAL-8 @VAL-10
  Scenario Outline: A large value
    Given the settings
      | payloadLayout  | <layout>   |
      | binaryEncoding | <encoding> |
    When the source inserts <value>
    Then the streams match the reference encoder

    Examples:
      | case                      | layout | encoding | value                              |
      | a text                    | FLAT   | HEX      | a text of 4300000 characters       |
      | bytes in hex              | FLAT   | HEX      | 1100000 bytes                      |
      | bytes in Base64           | JSON   | BASE64   | 1100000 bytes                      |
      | an array                  | FLAT   | HEX      | an array of 66000 elements         |
      | an array in JSON          | JSON   | HEX      | an array of 11000 elements         |
      | a map                     | FLAT   | HEX      | a map of 11000 members             |
      | a map in JSON             | JSON   | HEX      | a map of 4200 members              |
      | nested 28 levels          | FLAT   | HEX      | a value that nests 28 levels deep  |
      | nested 44 levels          | FLAT   | HEX      | a value that nests 44 levels deep  |
      | nested 58 levels, in JSON | JSON   | HEX      | a value that nests 58 levels deep  |
      | nested 110 levels         | FLAT   | HEX      | a value that nests 110 levels deep |

  @VAL-1 @VAL-10 @FLAT-7
  Scenario Outline: A long text that needs escapes
    Given the setting payloadLayout is <case>
    When the source updates
      | id: INT | text: STRING           | list: ARRAY               |
      | 1       | "a\"\\\n\u0001😀"*22000 | [BYTE_ARRAY "+/+/"*22000] |
      | 1       | " \t\r\n"*17000        | ["a\"\\\n\u0001😀"*22000]  |
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @VAL-6 @VAL-7 @ID-1
  Scenario Outline: A number of many digits
    Given the setting payloadLayout is <case>
    When the source inserts
      | id: BIG_INTEGER  | integer: BIG_INTEGER | digits: BIG_DECIMAL | large: BIG_DECIMAL | small: BIG_DECIMAL | fraction: BIG_DECIMAL                                                  |
      | "1234567891"*110 | "1234567891"*510     | "1234567891"*510    | 1.50E+5100         | -1.50E-5100        | 0.123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890123456789012345678901234567890 |
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @FLAT-1 @FLAT-3 @FLAT-5 @FLAT-6 @JSON-1 @KEY-1 @KEY-2 @KEY-3 @ID-1 @ID-2 @META-1 @META-3 @VAL-10 @VAL-11
  Scenario Outline: Every name is long
    Given the settings
      | payloadLayout       | <layout>    |
      | nullValueMode       | <nulls>     |
      | streamKeyPrefix     | "pré"*22000 |
      | streamKeyTemplate   | <template>  |
      | jsonFieldName       | "fié"*22000 |
      | metadataFieldPrefix | "mé_"*1400  |
      | nullSentinel        | "nué"*22000 |
    And the entity's table is "tab"*22000
    And the entity's schema is "sch"*22000
    And the entity's keys is "key"*22000
    When the source updates
      | transaction | "key"*22000: STRING | "coé"*22000: OTHER | "coé"*22001: MAP | "nul"*22000: INT |
      | "tx-"*22000 | "idé"*22000         | "old"*22000        | {"mém"*22000: 1} | null             |
      | "tx-"*22000 | "idé"*22000         | "new"*22000        | {a: "téx"*22000} | null             |
    Given the entity "u" with the key "id"
    And the entity's streamKey is "own"*22000
    And the key mapping
      | prefix    | "pre"*22000 |
      | suffix    | "suf"*22000 |
      | separator | "sep"*1400  |
    When the source inserts 1 row
    Then the streams match the reference encoder

    Examples:
      | case     | layout | nulls         | template      |
      | flat     | FLAT   | OMIT_AND_LIST | (absent)      |
      | sentinel | FLAT   | SENTINEL      | "{prefix}/"*3 |
      | JSON     | JSON   | OMIT_AND_LIST | (absent)      |

  @VAL-6 @VAL-7
  Scenario: A negative number of many digits
    When the source inserts
      | id: INT | integer: BIG_INTEGER                                                   | whole: BIG_DECIMAL                                                     | mixed: BIG_DECIMAL                                                     |
      | 1       | -1234567891123456789112345678911234567891123456789112345678911234567891123456789112345678911234567891123456789112345678911234567891 | -1234567891123456789112345678911234567891123456789112345678911234567891123456789112345678911234567891123456789112345678911234567891 | -1234567891123456789112345678911234567891123456789112345678911234567891.1234567890123456789012345678901234567890123456789012345678901234567890 |
    Then the streams match the reference encoder

  @META-2
  Scenario Outline: A source time of any size
    Given the setting payloadLayout is <case>
    When the source inserts
      | transaction | ts_ms            | id: INT |
      | tx          | 1                | 1       |
      | tx          | 1700000          | 2       |
      | tx          | 1700000000       | 3       |
      | tx          | 2147483648       | 4       |
      | tx          | 17000000001      | 5       |
      | tx          | 4294967296001    | 6       |
      | tx          | 253402300800000  | 7       |
      | tx          | 1700000000000001 | 8       |
      | tx          | 9007199254740991 | 9       |
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @KEY-2
  Scenario: A template of many placeholders
    Given the setting streamKeyTemplate is "{collection}:{entity}:"*1100
    When the source inserts 1 row
    Then the streams match the reference encoder

  @CONN-2 @CONN-5
  Scenario Outline: Long credentials and a long name
    Given the server has only the user "u<text>" with the password "p<text>"
    And the connection settings
      | username   | u<text> |
      | password   | p<text> |
      | clientName | n<text> |
    When the source inserts 1 row
    Then every XADD comes from the user "u<text>"
    And every XADD comes from a connection named "n<text>"

    Examples:
      | case            | text |
      | past a kilobyte | abcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghi |

  @DLV-1 @VAL-1 @VAL-8 @VAL-10 @FLAT-4 @sinkcheck-deep @keep-id=larger-still
  Scenario Outline: Very large input
    Given the entity "t" with the key "<key>"
    When the source <input>
    Then the streams match the reference encoder

    Examples:
      | case     | key | input                                               |
      | changes  | id  | inserts 132000 rows                                 |
      | text     | id  | inserts a text of 17000000 characters               |
      | bytes    | id  | inserts 8500000 bytes                               |
      | array    | id  | inserts an array of 132000 elements                 |
      | map      | id  | inserts a map of 66000 members                      |
      | columns  | c1  | inserts, updates and deletes a row of 17000 columns |
      | entities | id  | inserts a row into each of 4200 entities            |
