Feature: Delivery
  With no fault, changes arrive once each and in order, in pipelined batches.

  @DLV-1 @OP-5
  Scenario Outline: Operations keep the source's order
    Given the settings
      | payloadLayout     | <layout> |
      | pipelineBatchSize | <batch>  |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot | id: INT | name: STRING |
      | insert   | false    | 9       | first        |
      | delete   | false    | 9       | first        |
      | insert   | false    | 9       | second       |
      | update   | false    | 9       | third        |
      | insert   | true     | 1       | other        |
      | update   | false    | 9       | fourth       |
      | truncate | false    |         |              |
      | insert   | false    | 5       | last         |
    Then the stream "t" holds the rows 9, 9, 9, 9, 1, 9, truncate, 5
    And the streams match the golden file

    Examples:
      | case                | layout | batch    |
      | flat                | FLAT   | (absent) |
      | json                | JSON   | (absent) |
      | in batches of three | FLAT   | 3        |

  @DLV-1 @OP-1 @keep-id=a-change-that-is-sent-twice-is-there-twice
  Scenario Outline: A change that is sent twice is stored twice
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts
      | transaction | ts_ms | id: INT |
      | tx-1        | 1000  | 1       |
      | tx-1        | 1000  | 1       |
    And the source inserts
      | transaction | ts_ms | id: INT |
      | tx-1        | 1000  | 1       |
    Then the stream "t" holds the rows 1, 1, 1
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @DLV-1
  Scenario: A large write arrives whole and in order
    Given the setting pipelineBatchSize is 7
    And the entity "t" with the key "id"
    When the source inserts 300 rows
    And the source inserts 14 rows
    Then the stream "t" holds the rows 1 to 314

  @VAL-1 @DLV-1
  Scenario Outline: A value of more than a megabyte arrives whole
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts a text of 1100000 characters
    Then that value arrives whole

    Examples:
      | case |
      | FLAT |
      | JSON |

  @VAL-8 @DLV-1 @keep-id=many-bytes-are-encoded-as-one-value
  Scenario Outline: A large binary value is encoded in one piece
    Given the settings
      | payloadLayout  | <layout>   |
      | binaryEncoding | <encoding> |
    And the entity "t" with the key "id"
    When the source inserts 200000 bytes
    Then that value arrives whole

    Examples:
      | case         | layout | encoding |
      | flat, hex    | FLAT   | HEX      |
      | flat, base64 | FLAT   | BASE64   |
      | json, base64 | JSON   | BASE64   |

  @DLV-2
  Scenario Outline: A write goes out in batches
    Given the settings
      | payloadLayout     | <layout> |
      | pipelineBatchSize | <size>   |
    And the entity "t" with the key "id"
    When the source inserts <rows> rows
    Then the write goes out in batches of <batches>
    And the stream "t" holds the rows 1 to <rows>

    Examples:
      | case                    | layout | size | rows | batches |
      | with a remainder        | FLAT   | 2    | 5    | 2, 2, 1 |
      | with none               | JSON   | 3    | 6    | 3, 3    |
      | of one                  | FLAT   | 1    | 3    | 1, 1, 1 |
      | larger than the default | FLAT   | 1100 | 1101 | 1100, 1 |

  @DLV-2 @CFG-1
  Scenario: A batch has 1000 entries by default
    Given the entity "t" with the key "id"
    When the source inserts 1002 rows
    Then the write goes out in batches of 1000, 2
    And the stream "t" holds the rows 1 to 1002

  @DLV-3 @DLV-2
  Scenario Outline: An entity's batch size above zero replaces the agent's
    Given the setting pipelineBatchSize is 3
    And the entity "t" with the key "id"
    And the entity's pipelineBatchSize is <own>
    When the source inserts 5 rows
    Then the write goes out in batches of <batches>
    And the stream "t" holds the rows 1 to 5

    Examples:
      | case     | own | batches       |
      | one      | 1   | 1, 1, 1, 1, 1 |
      | larger   | 4   | 4, 1          |
      | zero     | 0   | 3, 2          |
      | negative | -1  | 3, 2          |

  @DLV-3 @DLV-2 @keep-id=an-entitys-batch-size-is-its-own
  Scenario: An entity's batch size does not affect other entities
    Given the setting pipelineBatchSize is 3
    And the entity "t" with the key "id"
    And the entity's pipelineBatchSize is 2
    When the source inserts 3 rows
    Then the write goes out in batches of 2, 1
    Given the entity "u" with the key "id"
    When the source inserts 4 rows
    Then the write goes out in batches of 3, 1

  @DLV-4
  Scenario Outline: A write waits for its last reply
    Given the setting pipelineBatchSize is <batch>
    And the entity "t" with the key "id"
    And the reply to XADD 3 is held for 200 ms
    When the source sends
      | op     | id: INT |
      | insert | 1       |
      | insert | 2       |
      | <op>   | <id>    |
    Then the write succeeds
    And the streams match the golden file

    Examples:
      | case                   | batch    | op       | id       |
      | of one batch           | (absent) | insert   | 3        |
      | of a last, short batch | 2        | insert   | 3        |
      | to a delete            | (absent) | delete   | 1        |
      | to a marker            | (absent) | truncate | (absent) |

  @DLV-1 @DLV-4 @DLV-7
  Scenario: Replies may arrive in pieces
    Given the key "taken" holds a string
    And the entity "t" with the key "id"
    When the sink connects
    Given replies arrive one byte at a time
    When the source inserts 3 rows
    Given the entity "taken" with the key "id"
    When the source inserts 1 row
    Then the write fails
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the rows 1, 2, 3, 5
    And the streams match the golden file

  @DLV-2 @keep-id=trimming-does-not-break-a-batch-up
  Scenario Outline: Trimming does not split a batch
    Given the settings
      | trimStrategy              | <case> |
      | trimMaxLen                | 100    |
      | trimMinIdRetentionSeconds | 3600   |
      | pipelineBatchSize         | 3      |
    And the entity "t" with the key "id"
    When the source inserts 5 rows
    Then the write goes out in batches of 3, 2
    And the stream "t" holds the rows 1 to 5

    Examples:
      | case   |
      | MAXLEN |
      | MINID  |

  @DLV-2
  Scenario Outline: No other setting changes the size of a batch
    Given the settings
      | pipelineBatchSize         | 4         |
      | payloadLayout             | <layout>  |
      | trimStrategy              | <trim>    |
      | trimApproximate           | <roughly> |
      | trimMaxLen                | 2         |
      | trimMinIdRetentionSeconds | 3600      |
      | includeBeforeImage        | true      |
      | nullValueMode             | SENTINEL  |
      | binaryEncoding            | BASE64    |
    And the entity "t" with the key "id"
    When the source inserts
      | snapshot   | transaction | id: INT | v: BYTE_ARRAY |
      | <snapshot> | tx-1        | 1       | null          |
      | <snapshot> | tx-1        | 1       | /w==          |
      | false      | tx-2        | 3       | null          |
      | false      |             | 4       | (absent)      |
      | <snapshot> | tx-3        | 5       | /w==          |
    Then the write goes out in batches of 4, 1

    Examples:
      | case            | layout | trim   | roughly | snapshot |
      | an exact MAXLEN | FLAT   | MAXLEN | false   | false    |
      | a rough MAXLEN  | JSON   | MAXLEN | true    | true     |
      | an exact MINID  | FLAT   | MINID  | false   | true     |
