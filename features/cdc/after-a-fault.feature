Feature: After a fault
  A fault has no lasting effect. After it, the same sink must follow every other rule as before.

  Background:
    Given the server has the user "app" with the password "s3cret"
    And the connection settings
      | username              | app        |
      | password              | s3cret     |
      | databaseName          | 3          |
      | clientName            | after-this |
      | commandTimeoutSeconds | 3          |
    And the settings
      | streamKeyPrefix           | cdc      |
      | includeBeforeImage        | true     |
      | binaryEncoding            | BASE64   |
      | metadataFieldPrefix       | meta.    |
      | nullValueMode             | SENTINEL |
      | nullSentinel              | none     |
      | pipelineBatchSize         | 4        |
      | trimMaxLen                | 100000   |
      | trimMinIdRetentionSeconds | 3600     |
    And the entity "t" with the key "id"

  @DLV-2 @DLV-3 @DLV-5 @DLV-6 @DLV-7 @CONN-4 @CONN-5 @CONN-6 @ID-3 @keep-id=every-rule-still-holds
  Scenario Outline: Every rule still holds after a fault
    The writes after the fault check the batches, each operation and type, a slow reply, a refusal, an error reply and a cut.

    Given the settings
      | payloadLayout | <layout> |
      | trimStrategy  | <trim>   |
    When the sink connects
    Given <fault>
    When the source inserts 4 rows
    Then the write <outcome>
    When the source inserts 9 rows
    Then the write goes out in batches of 4, 4, 1
    Given the entity "u" with the key "id"
    And the entity's schema is shop
    And the entity's pipelineBatchSize is 5
    And the key mapping
      | prefix    | U  |
      | separator | -  |
      | keys      | id |
    When the source inserts 6 rows
    Then the write goes out in batches of 5, 1
    When the source sends
      | op       | snapshot | transaction | ts_ms         | id: INT | text: STRING | price: BIG_DECIMAL | bytes: BYTE_ARRAY | at: OFFSET_DATE_TIME           | more: MAP                                                            |
      | insert   | true     | tx-1        | 1700000000000 | 20      | "é\t"        | 23.50              | +/8=              | 2016-12-31T23:15:15.1234-03:30 | {a: [true, 9007199254740993, DOUBLE NaN], b: LOCAL_DATE 0001-01-01}  |
      | before   |          |             |               | 20      | ""           | null               | null              | null                           | {}                                                                   |
      | update   | false    | tx-2        |               | 20      | null         | 7E+3               | ""                | null                           | {a: FLOAT 0.1, b: BIG_INTEGER 18446744073709551616, c: OTHER "id 7"} |
      | delete   | false    |             |               | 20      | x            | null               | null              | null                           | null                                                                 |
      | truncate | false    |             |               |         |              |                    |                   |                                |                                                                      |
    Given the reply to XADD 1 is held for <slow> ms
    When the source inserts 2 rows
    And the source inserts
      | text: STRING |
      | no id        |
    Then the write fails
    Given XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts 6 rows
    Then the write fails
    Given the connection is cut after XADD 2
    When the source inserts 3 rows
    Then every XADD comes from the user "app"
    And every XADD comes from a connection named "after-this"
    And the streams match the reference encoder

    Examples:
      | case                    | layout | trim   | slow | outcome  | fault                                                             |
      | after a timeout         | FLAT   | MAXLEN | 1700 | succeeds | the connection stalls before XADD 2                               |
      | after a lost reply      | JSON   | MINID  | 100  | succeeds | the connection is cut after XADD 2                                |
      | after an error reply    | FLAT   | MINID  | 100  | fails    | XADD 2 is answered with the error "BUSY Redis is busy"            |
      | after a lack of memory  | JSON   | MAXLEN | 100  | fails    | XADD 2 is answered with the error "OOM command not allowed"       |
      | after an outage         | FLAT   | NONE   | 100  | may fail | the stream's server is down for the first 300 ms of the write     |
      | after a very slow reply | JSON   | NONE   | 100  | succeeds | the reply to XADD 1 is held for 1700 ms                           |

  @DLV-2 @DLV-5 @CONN-6 @keep-id=a-timeout-leaves-a-large-batch-as-large-as-it-was
  Scenario: A timeout does not change the size of a large batch
    A sink that makes its batches smaller may stop at a least size, which a small batch would not show.

    Given the setting pipelineBatchSize is 600
    And the connection stalls after XADD 1
    When the source inserts 1 row
    And the source inserts 601 rows
    Then the write goes out in batches of 600, 1
