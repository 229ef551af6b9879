Feature: Settings
  How settings are read. A bad one lets the sink connect and then fails each write, and one that does not apply has no effect.

  @CFG-2 @keep-id=a-name-matches-in-any-letter-case
  Scenario Outline: A setting's named value matches in any letter case
    A setting that chooses among names, such as `payloadLayout`, takes the name in upper, lower or mixed case.

    Given the settings
      | <setting>                 | <name> |
      | trimMaxLen                | 100    |
      | trimMinIdRetentionSeconds | 3600   |
      | nullSentinel              | ~      |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | bytes: BYTE_ARRAY | age: INT |
      | 1       | /w==              | null     |
    Then <effect>
    And the streams match the golden file

    Examples:
      | case          | setting        | name          | effect                          |
      | flat          | payloadLayout  | flat          | its field "id" is 1             |
      | json          | payloadLayout  | jSoN          | its member "after.id" is 1      |
      | omit and list | nullValueMode  | Omit_and_List | its field "_nulls" is ["age"]   |
      | sentinel      | nullValueMode  | sentinel      | its field "age" is ~            |
      | hex           | binaryEncoding | hex           | its field "bytes" is ff         |
      | base64        | binaryEncoding | Base64        | its field "bytes" is /w==       |
      | none          | trimStrategy   | none          | no XADD carries a trim clause   |
      | maxlen        | trimStrategy   | MaxLen        | every XADD carries MAXLEN ~ 100 |
      | minid         | trimStrategy   | minid         | every XADD carries MINID ~ for 3600 seconds before its write |

  @CFG-3 @CFG-5 @keep-id=another-name-fails-every-write-and-the-message-lists-the-names
  Scenario Outline: An unknown value fails every write, and the message lists the valid ones
    The sink still connects. It refuses each write, even a truncate, and stores nothing.

    Given the settings
      | <setting>  | <name> |
      | trimMaxLen | 100    |
    And the entity "t" with the key "id"
    When the sink connects
    Then connecting succeeds
    When the source inserts
      | id: INT | bytes: BYTE_ARRAY | age: INT |
      | 1       | /w==              | null     |
    Then the write fails naming <names>
    When the source inserts 1 row
    Then the write fails naming <names>
    When the source truncates
    Then the write fails naming <names>
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case                       | setting        | name    | names                       |
      | layout                     | payloadLayout  | XML     | "FLAT", "JSON"              |
      | layout, longer             | payloadLayout  | JSONL   | "FLAT", "JSON"              |
      | null mode                  | nullValueMode  | DROP    | "OMIT_AND_LIST", "SENTINEL" |
      | null mode, shorter         | nullValueMode  | OMIT    | "OMIT_AND_LIST", "SENTINEL" |
      | null mode, with hyphens    | nullValueMode  | omit-and-list | "OMIT_AND_LIST", "SENTINEL" |
      | binary encoding            | binaryEncoding | BASE32  | "HEX", "BASE64"             |
      | trim strategy              | trimStrategy   | OLDEST  | "NONE", "MAXLEN", "MINID"   |
      | trim strategy, spelt apart | trimStrategy   | MAX_LEN | "NONE", "MAXLEN", "MINID"   |

  @CFG-3 @CFG-4 @CFG-5
  Scenario Outline: A bad setting fails the JSON layout too
    Given the settings
      | payloadLayout | JSON    |
      | <setting>     | <value> |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | bytes: BYTE_ARRAY |
      | 1       | /w==              |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case                  | setting           | value  |
      | binary encoding       | binaryEncoding    | BASE32 |
      | trim strategy         | trimStrategy      | OLDEST |
      | maxlen with no number | trimStrategy      | MAXLEN |
      | batch size            | pipelineBatchSize | 0      |

  @CFG-4 @CFG-5 @CFG-1
  Scenario Outline: A bad combination fails every write
    Given the settings
      | <choice>  | <name>  |
      | <setting> | <value> |
    And the entity "t" with the key "id"
    When the sink connects
    Then connecting succeeds
    When the source inserts
      | id: INT | age: INT |
      | 1       | null     |
    Then the write fails
    When the source deletes
      | id: INT |
      | 1       |
    Then the write fails
    When the source truncates
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case                              | choice        | name     | setting                   | value |
      | an empty field name               | payloadLayout | JSON     | jsonFieldName             | ""    |
      | a blank field name                | payloadLayout | json     | jsonFieldName             | " \t" |
      | an empty sentinel                 | nullValueMode | sentinel | nullSentinel              | ""    |
      | maxlen with only the other number | trimStrategy  | MAXLEN   | trimMinIdRetentionSeconds | 60    |
      | maxlen of zero                    | trimStrategy  | maxlen   | trimMaxLen                | 0     |
      | maxlen below zero                 | trimStrategy  | MAXLEN   | trimMaxLen                | -1    |
      | minid with only the other number  | trimStrategy  | MINID    | trimMaxLen                | 60    |
      | minid of zero                     | trimStrategy  | minid    | trimMinIdRetentionSeconds | 0     |
      | minid below zero                  | trimStrategy  | MINID    | trimMinIdRetentionSeconds | -1    |
      | a batch size of zero              | payloadLayout | FLAT     | pipelineBatchSize         | 0     |
      | a batch size below zero           | payloadLayout | FLAT     | pipelineBatchSize         | -1    |

  @CFG-6 @TRIM-1 @keep-id=the-number-of-a-strategy-that-is-not-selected-has-no-effect
  Scenario Outline: The limit of a trim strategy that is not selected has no effect
    Only the number that belongs to `trimStrategy` is used. Another may hold even a bad value, and the write succeeds.

    Given the settings
      | trimStrategy              | <strategy> |
      | trimMaxLen                | <length>   |
      | trimMinIdRetentionSeconds | <seconds>  |
      | trimApproximate           | false      |
    And the stream "t" has an old entry "1000-0"
    And the entity "t" with the key "id"
    When the source inserts 3 rows
    Then <clause>
    And the stream "t" holds the rows 1 to 3
    And the streams match the golden file

    Examples:
      | case                         | strategy | length | seconds | clause                         |
      | no strategy                  | (absent) | 1      | 1       | no XADD carries a trim clause  |
      | none, with good numbers      | NONE     | 1      | 1       | no XADD carries a trim clause  |
      | none, with bad numbers       | NONE     | -1     | -1      | no XADD carries a trim clause  |
      | maxlen, with a retention     | MAXLEN   | 10     | 1       | every XADD carries MAXLEN = 10 |
      | maxlen, with a bad retention | MAXLEN   | 10     | -1      | every XADD carries MAXLEN = 10 |
      | minid, with a length         | MINID    | 1      | 3600    | every XADD carries MINID = for 3600 seconds before its write |
      | minid, with a bad length     | MINID    | -1     | 3600    | every XADD carries MINID = for 3600 seconds before its write |

  @CFG-6
  Scenario Outline: The settings of a source have no effect
    Given the settings
      | payloadLayout         | <case>   |
      | sourceChangeRetention | 1        |
      | technicalFields       | ["name"] |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | name: STRING |
      | 1       | Ada          |
    Then no XADD carries a trim clause
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @CFG-4 @keep-id=one-is-a-good-number
  Scenario Outline: The numeric settings accept 1
    Given the settings
      | trimStrategy | <strategy> |
      | <setting>    | 1          |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the stream "t" holds the row 1

    Examples:
      | case       | strategy | setting                   |
      | length     | MAXLEN   | trimMaxLen                |
      | retention  | MINID    | trimMinIdRetentionSeconds |
      | batch size | NONE     | pipelineBatchSize         |
