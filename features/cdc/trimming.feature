Feature: Trimming
  Old entries go only through a clause on XADD itself.

  @TRIM-1 @TRIM-6
  Scenario: With no strategy nothing is trimmed
    By default a stream only grows. Neither a delete nor a truncate removes an entry.

    Given the stream "t" has an old entry "1000-0"
    And the entity "t" with the key "id"
    When the source sends
      | op       | id: INT |
      | insert   | 1       |
      | delete   | 1       |
      | truncate |         |
    Then no XADD carries a trim clause
    And the stream "t" keeps the old entry "1000-0"
    And the streams match the golden file

  @TRIM-2 @TRIM-5 @TRIM-6 @CFG-1
  Scenario Outline: Every XADD carries MAXLEN
    Given the settings
      | payloadLayout     | <layout>      |
      | trimStrategy      | MAXLEN        |
      | trimMaxLen        | 10            |
      | trimApproximate   | <approximate> |
      | pipelineBatchSize | 3             |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot | id: INT |
      | insert   | true     | 1       |
      | update   | false    | 1       |
      | delete   | false    | 1       |
      | truncate | true     |         |
      | insert   | false    | 2       |
    And the source truncates
    Given the entity "u" with the key "id"
    And the entity's streamKey is audit
    And the entity's pipelineBatchSize is 1
    When the source inserts 1 row
    Then every XADD carries MAXLEN <operator> 10
    And the streams match the golden file

    Examples:
      | case                   | layout | approximate | operator |
      | approximate by default | FLAT   | (absent)    | ~        |
      | approximate            | FLAT   | true        | ~        |
      | exact                  | FLAT   | false       | =        |
      | approximate, in json   | JSON   | true        | ~        |
      | exact, in json         | JSON   | false       | =        |

  @TRIM-2 @TRIM-5
  Scenario Outline: Exact MAXLEN keeps the newest entries
    Given the settings
      | trimStrategy    | MAXLEN   |
      | trimMaxLen      | <length> |
      | trimApproximate | false    |
    And the entity "t" with the key "id"
    When the source inserts 4 rows
    And the source truncates
    Then the stream "t" holds the rows <rows>
    And every XADD carries MAXLEN = <length>
    And the streams match the golden file

    Examples:
      | case               | length     | rows             |
      | one                | 1          | truncate         |
      | three              | 3          | 3, 4, truncate   |
      | the highest number | 2147483647 | 1 to 4, truncate |

  @TRIM-2 @TRIM-5
  Scenario: Approximate MAXLEN may keep more
    Trimming is approximate by default. The newest 2 entries stay, and Redis may keep older ones too.

    Given the settings
      | trimStrategy | MAXLEN |
      | trimMaxLen   | 2      |
    And the entity "t" with the key "id"
    When the source inserts 4 rows
    Then every XADD carries MAXLEN ~ 2
    And the streams match the golden file

  @TRIM-3 @TRIM-5 @TRIM-6 @CFG-1
  Scenario Outline: Every XADD carries MINID
    Given the settings
      | payloadLayout             | <layout>      |
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | 3600          |
      | trimApproximate           | <approximate> |
      | pipelineBatchSize         | 3             |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot | transaction | ts_ms         | id: INT |
      | insert   | true     | tx-1        | 1700000000000 | 1       |
      | update   | false    |             |               | 1       |
      | delete   | false    |             |               | 1       |
      | truncate | true     |             |               |         |
      | insert   | false    |             |               | 2       |
    And the source truncates
    Then every XADD carries MINID <operator> for 3600 seconds before its write
    And the streams match the golden file

    Examples:
      | case                   | layout | approximate | operator |
      | approximate by default | FLAT   | (absent)    | ~        |
      | exact                  | FLAT   | false       | =        |
      | approximate, in json   | JSON   | true        | ~        |
      | exact, in json         | JSON   | false       | =        |

  # Redis 6.2.6 also removes newer entries, when they lie 2^32 ms (50 days) or more from the first of their node.
  @TRIM-3 @since-7.0
  Scenario: Exact MINID removes what is older than the retention
    Given the settings
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
      | trimApproximate           | false |
    And the stream "t" has an old entry "1700000000000-0"
    And the entity "t" with the key "id"
    When the source inserts 2 rows
    Then the stream "t" has lost the old entry "1700000000000-0"
    And the stream "t" holds the rows 1, 2
    And the streams match the golden file

  @TRIM-3 @keep-id=the-threshold-follows-the-clock
  Scenario: The MINID threshold moves with the clock
    Given the settings
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
    And the entity "t" with the key "id"
    When the sink connects
    And 150 ms pass
    And the source inserts 1 row
    And 150 ms pass
    And the source inserts 1 row
    And 150 ms pass
    And the source truncates
    Then every XADD carries MINID ~ for 3600 seconds before its write
    And the streams match the golden file

  @TRIM-3 @TRIM-4 @keep-id=a-retention-of-any-length-gives-its-threshold-never-below-0-0
  Scenario Outline: Any retention gives a correct MINID threshold, never below 0-0
    Given the settings
      | trimStrategy              | MINID         |
      | trimMinIdRetentionSeconds | <seconds>     |
      | trimApproximate           | <approximate> |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the source truncates
    Then every XADD carries MINID <operator> for <seconds> seconds before its write
    And the streams match the golden file

    Examples:
      | case                                | seconds    | approximate | operator |
      | one second                          | 1          | true        | ~        |
      | more milliseconds than 32 bits hold | 31536000   | true        | ~        |
      | before 1970                         | 2147483647 | true        | ~        |
      | before 1970, exact                  | 2147483647 | false       | =        |

  @TRIM-6 @OP-1
  Scenario: Other keys and other entries are left alone
    Given the key "t:lock" holds a string
    And the stream "t" has an old entry "99999999999999-5"
    And the entity "t" with the key "id"
    When the source inserts 2 rows
    Then the stream "t" keeps the old entry "99999999999999-5"
    And the only stream is "t"
    And the streams match the golden file
