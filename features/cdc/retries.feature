Feature: Lost connections and timeouts
  The sink retries inside the write. Entries may then repeat, but none is lost and the order holds.

  @DLV-5
  Scenario Outline: A connection that was closed while idle loses nothing
    Given the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source sends
      | op   | id: INT |
      | <op> | <id>    |
    And the source inserts 1 row
    Then the stream "t" holds the rows 1, <row>, 3
    And the streams match the golden file

    Examples:
      | case             | op       | id       | row      |
      | before an insert | insert   | 2        | 2        |
      | before a marker  | truncate | (absent) | truncate |

  @DLV-5
  Scenario: A connection may close before the first write
    Given the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    When the sink connects
    And the server closes the idle connections
    And the source inserts 2 rows
    Then the stream "t" holds the rows 1, 2
    And the streams match the golden file

  @DLV-5 @DLV-4 @keep-id=a-cut-is-retried-inside-the-write
  Scenario Outline: After a disconnect the sink retries within the same write
    The sink connects again and finishes the same write. Entries may repeat, but none is lost and the order holds.

    Given the settings
      | payloadLayout     | <layout> |
      | pipelineBatchSize | <batch>  |
    And the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given the connection is cut <when> XADD <nth>
    When the source inserts 5 rows
    Then the write succeeds
    When the source inserts 1 row
    Then the stream "t" holds the rows 1 to 7
    And the streams match the golden file

    Examples:
      | case                             | layout | batch    | when   | nth |
      | before the first arrives         | FLAT   | (absent) | before | 1   |
      | before the second arrives        | FLAT   | (absent) | before | 2   |
      | before the last arrives          | FLAT   | (absent) | before | 5   |
      | after two are applied            | FLAT   | (absent) | after  | 2   |
      | after two are applied, in json   | JSON   | (absent) | after  | 2   |
      | after all are applied            | FLAT   | (absent) | after  | 5   |
      | between batches                  | FLAT   | 2        | before | 3   |
      | inside a later batch             | FLAT   | 2        | before | 4   |
      | after the first of a later batch | FLAT   | 2        | after  | 3   |
      | in the last, short batch         | FLAT   | 2        | before | 5   |

  @DLV-5 @TRIM-2 @TRIM-5 @CONN-5
  Scenario: A retry sends the same entries in the same way
    Given the settings
      | trimStrategy       | MAXLEN |
      | trimMaxLen         | 1000   |
      | includeBeforeImage | true   |
      | binaryEncoding     | BASE64 |
    And the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    And the connection is cut before XADD 1
    When the source sends
      | op       | transaction | id: INT | bytes: BYTE_ARRAY | age: INT |
      | insert   | tx-1        | 1       | /w==              | null     |
      | before   |             | 1       | /w==              | null     |
      | update   | tx-2        | 1       | +/8=              | 36       |
      | delete   |             | 1       | +/8=              | 36       |
      | truncate |             |         |                   |          |
    Then every XADD carries MAXLEN ~ 1000
    And the streams match the golden file

  @DLV-5 @keep-id=equal-changes-are-not-taken-for-repeats-in-a-retry
  Scenario: A retry does not drop equal changes as duplicates
    Given the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    And the connection is cut before XADD 2
    When the source inserts
      | id: INT |
      | 1       |
      | 2       |
      | 1       |
      | 1       |
    Then the stream "t" holds the rows 1, 2, 1, 1
    And the streams match the golden file

  @DLV-5 @keep-id=each-write-survives-a-fault-of-its-own
  Scenario: The sink survives one fault in every write
    Given the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    Given the connection is cut before XADD 2
    When the source inserts 2 rows
    Given the connection is cut before XADD 2
    When the source inserts 2 rows
    Given the connection is cut before XADD 2
    When the source inserts 2 rows
    Given the connection is cut before XADD 2
    When the source inserts 2 rows
    Then the stream "t" holds the rows 1 to 8
    And the streams match the golden file

  @DLV-5 @CONN-6 @DLV-4 @keep-id=a-timeout-is-retried-inside-the-write
  Scenario Outline: After a timeout the sink retries within the same write
    Given the setting pipelineBatchSize is <batch>
    And the connection setting commandTimeoutSeconds is 1
    And the entity "t" with the key "id"
    And the connection stalls <when> XADD <nth>
    When the source inserts 3 rows
    Then the write succeeds
    And the stream "t" holds the rows 1 to 3
    And the streams match the golden file

    Examples:
      | case                 | batch    | when   | nth |
      | with nothing applied | (absent) | before | 1   |
      | with a part applied  | (absent) | after  | 2   |
      | in a later batch     | 2        | before | 3   |

  @DLV-5 @DLV-7 @CONN-6 @keep-id=late-replies-do-not-pass-for-a-later-writes
  Scenario: Late replies are not matched to a later write
    Given the connection setting commandTimeoutSeconds is 1
    And the key "taken" holds a string
    And the entity "t" with the key "id"
    And the connection stalls before XADD 1
    When the source inserts 2 rows
    Given the entity "taken" with the key "id"
    When the source inserts 1 row
    Then the write fails
    And the streams match the golden file

  @CONN-6 @DLV-5 @keep-id=the-timeout-holds-after-a-reconnection
  Scenario: The timeout still applies after a reconnection
    Given the connection setting commandTimeoutSeconds is 1
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Given the connection stalls before XADD 1
    When the source inserts 1 row
    Then the stream "t" holds the rows 1 to 3
    And the streams match the golden file

  @CONN-6 @DLV-1 @CFG-1 @keep-id=a-slow-reply-within-the-timeout-is-no-fault
  Scenario Outline: A slow reply within the timeout is not an error
    Given the connection setting commandTimeoutSeconds is <timeout>
    And the entity "t" with the key "id"
    And the reply to XADD 1 is held for <delay> ms
    When the source inserts 2 rows
    Then the stream "t" has 2 entries
    And the streams match the golden file

    Examples:
      | case           | timeout  | delay |
      | the default    | (absent) | 2200  |
      | set in seconds | 20       | 300   |

  @CONN-6
  Scenario: The default timeout is longer than those of client libraries
    Given the entity "t" with the key "id"
    And the reply to XADD 1 is held for 5300 ms
    When the source inserts 2 rows
    Then the stream "t" holds the rows 1, 2

  @CONN-6 @sinkcheck-deep
  Scenario Outline: The default timeout is a minute
    Given the entity "t" with the key "id"
    And <fault>
    When the source inserts 2 rows
    Then the stream "t" holds the rows 1, 2

    Examples:
      | case       | fault                                    |
      | no shorter | the reply to XADD 1 is held for 55000 ms |
      | no longer  | the connection stalls before XADD 1      |

  @CONN-6 @DLV-1 @keep-id=each-batch-has-the-whole-timeout
  Scenario: The timeout starts again for each batch
    Given the setting pipelineBatchSize is 1
    And the connection setting commandTimeoutSeconds is 2
    And the entity "t" with the key "id"
    And the replies to each batch are held for 600 ms
    When the source inserts 5 rows
    Then the stream "t" holds the rows 1 to 5

  @DLV-5 @DLV-4 @DLV-7 @O-17
  Scenario: A write during an outage may fail, but the sink recovers
    Given the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Given the stream's server is down for the first 300 ms of the write
    When the source inserts 2 rows
    Then the write may fail
    When the source inserts 1 row
    Then the stream "t" holds the rows 1, maybe 2, maybe 3, 4
    And the streams match the golden file

  @DLV-5 @TRIM-3
  Scenario: A retry carries MINID too
    Given the settings
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
    And the connection setting commandTimeoutSeconds is 5
    And the entity "t" with the key "id"
    And the connection is cut before XADD 2
    When the source inserts 2 rows
    Then every XADD carries MINID ~ for 3600 seconds before its write
    And the streams match the golden file
