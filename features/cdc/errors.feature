Feature: Error replies
  An error reply to any XADD fails the write at once, and leaves the sink able to write again.

  @DLV-6 @DLV-4 @DLV-7 @keep-id=a-key-of-another-type-fails-the-write-and-the-next-write-is-judged-by-its-own-replies
  Scenario Outline: A key of the wrong type fails the write, and does not affect the next write
    Given the setting payloadLayout is <layout>
    And the key "t" holds a string
    And the entity "t" with the key "id"
    When the source sends
      | op   | id: INT |
      | <op> | <id>    |
      | <op> | <id>    |
      | <op> | <id>    |
    Then the write fails
    And nothing is appended
    When the key "t" is removed
    And the source inserts 2 rows
    Then the write succeeds
    And the stream "t" holds the rows 4, 5
    And the streams match the golden file

    Examples:
      | case             | layout | op       | id       |
      | inserts          | FLAT   | insert   | 1        |
      | inserts, in json | JSON   | insert   | 1        |
      | deletes          | FLAT   | delete   | 1        |
      | markers          | FLAT   | truncate | (absent) |

  @DLV-6 @DLV-4
  Scenario Outline: One error reply in a batch fails the write, with no retry
    A batch is not a transaction. The entries before the refused one stay, and those after it may be stored too.

    Given the entity "t" with the key "id"
    And XADD <nth> is answered with the error "<error>"
    When the source inserts 3 rows
    Then the write fails
    And the stream "t" holds the rows <rows>
    And the streams match the golden file

    Examples:
      | case            | nth | error                                          | rows             |
      | the first       | 1   | OOM command not allowed when used memory > 'maxmemory'. | maybe 2, maybe 3 |
      | the middle one  | 2   | OOM command not allowed when used memory > 'maxmemory'. | 1, maybe 3       |
      | the last        | 3   | OOM command not allowed when used memory > 'maxmemory'. | 1, 2             |
      | no permission   | 2   | NOPERM this user has no permissions to run the 'xadd' command | 1, maybe 3       |
      | a replica       | 2   | READONLY You can't write against a read only replica. | 1, maybe 3       |
      | loading         | 2   | LOADING Redis is loading the dataset in memory | 1, maybe 3       |
      | a busy script   | 2   | BUSY Redis is busy running a script.           | 1, maybe 3       |
      | no replicas     | 2   | NOREPLICAS Not enough good replicas to write.  | 1, maybe 3       |
      | a lost master   | 2   | MASTERDOWN Link with MASTER is down            | 1, maybe 3       |
      | a full disk     | 2   | MISCONF Errors writing to the AOF file: No space left on device | 1, maybe 3       |
      | an unknown code | 2   | UNHEARDOF the connection to the disk hit a timeout | 1, maybe 3       |
      | a plain error   | 2   | ERR The stream has exhausted the last possible ID, unable to add more items | 1, maybe 3       |

  @DLV-6 @DLV-7
  Scenario Outline: No further batch follows an error, in that write or the next
    Given the setting pipelineBatchSize is 2
    And the entity "t" with the key "id"
    And XADD <nth> is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts 5 rows
    Then the write fails
    When the source inserts 1 row
    Then the stream "t" holds the rows <rows>
    And the streams match the golden file

    Examples:
      | case               | nth | rows             |
      | in the first batch | 2   | 1, 6             |
      | in a later batch   | 3   | 1, 2, maybe 4, 6 |
      | in the last batch  | 5   | 1 to 4, 6        |

  @DLV-7 @DLV-6 @keep-id=replies-left-over-from-a-failed-write-do-not-pass-for-the-next-ones
  Scenario: Replies left over from a failed write are not matched to the next write
    Given the key "taken" holds a string
    And the entity "t" with the key "id"
    And XADD 1 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    When the source inserts 3 rows
    Then the write fails
    Given the entity "taken" with the key "id"
    When the source inserts 1 row
    Then the write fails
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the rows maybe 2, maybe 3, 5
    And the streams match the golden file

  @DLV-7 @keep-id=many-failed-writes-do-not-wear-the-sink-out
  Scenario: The sink still writes after many failed writes
    Given the key "t" holds a string
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the write fails
    When the source inserts 1 row
    Then the write fails
    When the source inserts 1 row
    Then the write fails
    When the source inserts 1 row
    Then the write fails
    When the source inserts 1 row
    Then the write fails
    When the source inserts 1 row
    Then the write fails
    Given the entity "u" with the key "id"
    When the source inserts 1 row
    Then the stream "u" holds the row 7
    And the streams match the golden file

  @DLV-6
  Scenario: A user who may not write a key gets a failed write
    Given the server has only the user "app" with the password "s3cret" and the rules "+@all", "~allowed"
    And the connection settings
      | username | app    |
      | password | s3cret |
    And the entity "forbidden" with the key "id"
    When the source inserts 2 rows
    Then the write fails
    Given the entity "allowed" with the key "id"
    When the source inserts 1 row
    Then the only stream is "allowed"
    And the streams match the golden file

  @DLV-6 @DLV-4
  Scenario: An error reply fails the write after a reconnection too
    Given the connection setting commandTimeoutSeconds is 5
    And the key "taken" holds a string
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Given the entity "taken" with the key "id"
    When the source inserts 2 rows
    Then the write fails
    And the streams match the golden file
