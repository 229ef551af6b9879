@long-life
Feature: A long life
  One sink makes hundreds of writes. Nothing of one write, row, entity or failure may show in a later one, and nothing may run out.

  Background:
    Given the connection setting commandTimeoutSeconds is 5

  @DLV-1 @DLV-5 @DLV-7 @FLAT-4 @FLAT-5 @FLAT-8 @ID-1 @ID-3 @META-3 @KEY-3 @CONN-4 @CONN-5 @keep-id=entities-whose-columns-and-types-change-with-faults-and-refusals-all-along-the-way
  Scenario: Many writes with changing columns and types, faults and refused writes
    Given the setting includeBeforeImage is true
    And the connection setting databaseName is 2
    When the source makes 1250 mixed writes
    Then every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the reference encoder

  @DLV-1 @DLV-5 @DLV-7 @JSON-2 @FLAT-6 @OP-7 @TRIM-2 @TRIM-3 @KEY-2 @keep-id=the-same-under-other-settings
  Scenario Outline: Many mixed writes under other settings
    Given the settings
      | payloadLayout             | <layout>   |
      | nullValueMode             | <nulls>    |
      | includeBeforeImage        | <before>   |
      | emitMarkerEvents          | <markers>  |
      | binaryEncoding            | BASE64     |
      | streamKeyTemplate         | <template> |
      | pipelineBatchSize         | 3          |
      | trimStrategy              | <trim>     |
      | trimMaxLen                | 100000     |
      | trimApproximate           | false      |
      | metadataFieldPrefix       | meta.      |
      | nullSentinel              | none       |
      | jsonFieldName             | data       |
      | trimMinIdRetentionSeconds | 3600       |
    When the source makes 270 mixed writes
    Then the streams match the reference encoder

    Examples:
      | case     | layout | nulls         | before | markers | template     | trim   |
      | JSON     | JSON   | OMIT_AND_LIST | true   | true    | cdc.{entity} | MAXLEN |
      | sentinel | FLAT   | SENTINEL      | false  | false   | {collection} | MINID  |

  @ID-1 @ID-2 @KEY-1 @KEY-3 @META-1 @META-4
  Scenario: One member of the entity changes from each write to the next
    Given the entity "t" with the keys "a", "b"
    Given the key mapping
      | prefix    | P      |
      | separator | -      |
      | suffix    | S      |
      | keys      | a, b   |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the key mapping
      | prefix    | P      |
      | separator | -      |
      | suffix    | T      |
      | keys      | a, b   |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the key mapping
      | prefix    | P      |
      | separator | /      |
      | suffix    | T      |
      | keys      | a, b   |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the key mapping
      | prefix    | Q      |
      | separator | /      |
      | suffix    | T      |
      | keys      | a, b   |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the key mapping
      | prefix    | Q      |
      | separator | /      |
      | suffix    | T      |
      | keys      | b      |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the key mapping
      | prefix    | Q      |
      | separator | /      |
      | keys      | b      |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity "t" with the keys "a", "b"
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's keys is a
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's schema is s
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's schema is r
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's streamKey is one
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's streamKey is two
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's table is u
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Given the entity's streamKey is ""
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Then the streams match the reference encoder

  @CONN-8 @DLV-5 @DLV-7 @keep-id=the-same-in-a-cluster
  Scenario: Many mixed writes in a cluster
    Given a cluster of three nodes
    And the connection setting databaseName is 2
    And the settings
      | includeBeforeImage        | true  |
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
      | trimApproximate           | false |
    When the source makes 120 mixed writes
    Then every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the reference encoder

  @CONN-8 @DLV-5 @keep-id=write-after-write-to-a-slot-that-stays-in-migration
  Scenario: Many writes to a slot that stays in migration
    Given a cluster of three nodes
    And the entity "a" with the key "id"
    When the slot of "a" starts to move
    And the source inserts 70 rows with a text of 1 characters, one in each write
    And the slot has moved
    Then the stream "a" holds the rows 1 to 70

  @DLV-5 @CONN-6 @keep-id=write-after-write-times-out-once
  Scenario: Several writes in a row each time out once
    Given the connection setting commandTimeoutSeconds is 1
    And the entity "t" with the key "id"
    Given the connection stalls before XADD 1
    When the source inserts 1 row
    Given the connection stalls before XADD 1
    When the source inserts 1 row
    Given the connection stalls before XADD 1
    When the source inserts 1 row
    Given the connection stalls before XADD 1
    When the source inserts 1 row
    Then the stream "t" holds the rows 1 to 4

  @DLV-2 @DLV-3 @keep-id=faults-and-other-entities-leave-the-size-of-a-batch-as-it-was
  Scenario: Faults and other entities do not change the batch size
    Given the setting pipelineBatchSize is 4
    And the connection setting commandTimeoutSeconds is 20
    When the source makes 40 mixed writes
    Given the entity "orders" with the key "id"
    When the source inserts 9 rows
    Then the write goes out in batches of 4, 4, 1
    Given the entity "audit" with the key "id"
    And the entity's streamKey is shared
    And the entity's pipelineBatchSize is 5
    When the source inserts 6 rows
    Then the write goes out in batches of 5, 1

  @DLV-1 @TRIM-2 @keep-id=more-is-written-than-the-server-has-room-for-and-trimming-keeps-it-small
  Scenario: With trimming, the sink can write more data than fits in the server's memory
    Given the server has only 3 MB of memory free
    And the settings
      | trimStrategy    | MAXLEN |
      | trimMaxLen      | 3      |
      | trimApproximate | false  |
    And the entity "t" with the key "id"
    When the source inserts 120 rows with a text of 42000 characters, one in each write
    Then the stream "t" holds the rows 118 to 120

  @DLV-1 @DLV-5 @DLV-7 @sinkcheck-deep @keep-id=ten-times-as-long
  Scenario: A very long run of mixed writes
    Given the setting includeBeforeImage is true
    When the source makes 12500 mixed writes
    Then the streams match the reference encoder

  @DLV-1 @META-1 @TRIM-3 @sinkcheck-deep
  Scenario: A minute with nothing to write
    Given the settings
      | trimStrategy              | MINID |
      | trimMinIdRetentionSeconds | 3600  |
    And the connection setting databaseName is 2
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And 65000 ms pass
    And the source inserts 1 row
    Then every XADD comes from a connection named "gluesync-redis-streams"
    And the streams match the reference encoder
