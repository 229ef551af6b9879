@strict
Feature: The reference's choice on open points
  The contract does not settle these, so they are judged only under --strict.

  @O-6 @KEY-3 @keep-id=scope-and-collection-are-trimmed-everywhere-and-the-prefix-nowhere
  Scenario: Spaces are trimmed from the scope and the collection, but not from the prefix
    Given the setting streamKeyPrefix is " cdc "
    And the entity " orders " with the key "id"
    And the entity's schema is " shop "
    When the source inserts 1 row
    Then the only stream is " cdc :shop:orders"
    And its entity is shop.orders
    And its key is shop::orders::1
    And the streams match the golden file

  @O-7 @KEY-2 @keep-id=a-placeholder-inside-a-replaced-value-stays
  Scenario: A placeholder inside a substituted value is not expanded
    Given the settings
      | streamKeyPrefix   | {collection}          |
      | streamKeyTemplate | {prefix}/{collection} |
    And the entity "{prefix}" with the key "id"
    When the source inserts 1 row
    Then the only stream is "{collection}/{prefix}"
    And the streams match the golden file

  @O-9 @ID-2
  Scenario Outline: An empty prefix or suffix adds nothing, and an absent prefix is the entity's
    Given the entity "t" with the keys "a", "b"
    And the entity's schema is shop
    And the key mapping
      | prefix    | <prefix>    |
      | suffix    | <suffix>    |
      | separator | <separator> |
      | keys      | <keys>      |
    When the source inserts
      | a: INT | b: INT |
      | 1      | 2      |
    Then the last entry's key is <id>
    And the streams match the golden file

    Examples:
      | case                  | prefix   | suffix   | separator | keys     | id            |
      | an empty prefix       | ""       | (absent) | -         | (absent) | 1-2           |
      | an empty suffix       | P        | ""       | -         | (absent) | P-1-2         |
      | a separator alone     | (absent) | (absent) | -         | (absent) | shop-t-1-2    |
      | an empty separator    | P        | S        | ""        | (absent) | P12S          |
      | an empty list of keys | (absent) | (absent) | (absent)  | []       | shop::t::1::2 |

  @O-12
  Scenario: A change that lacks a key column is refused
    Given the entity "t" with the key "id"
    When the source inserts
      | name: STRING |
      | Ada          |
    Then the write fails
    And the streams match the golden file

  @O-13 @FLAT-8
  Scenario Outline: All ten metadata names are refused, for any row column
    Given the setting nullValueMode is <mode>
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | <column>: STRING |
      | 1       | <value>          |
    Then the write fails
    And the streams match the golden file

    Examples:
      | case                                    | mode          | column       | value |
      | one that the entry lacks                | OMIT_AND_LIST | _transaction | x     |
      | a null column                           | OMIT_AND_LIST | _op          | null  |
      | the nulls field under the sentinel mode | SENTINEL      | _nulls       | x     |

  @O-16 @CFG-3 @CFG-4
  Scenario Outline: A bad setting fails the write even where it is unused
    Given the settings
      | payloadLayout | <layout> |
      | <setting>     | <value>  |
    And the entity "t" with the key "id"
    And the entity's pipelineBatchSize is 5
    When the source inserts 1 row
    Then the write fails
    And the streams match the golden file

    Examples:
      | case           | layout | setting           | value |
      | the field name | FLAT   | jsonFieldName     | " "   |
      | the null mode  | JSON   | nullValueMode     | DROP  |
      | the batch size | FLAT   | pipelineBatchSize | 0     |

  @O-17 @DLV-5
  Scenario: Several faults in one write are survived
    Given the entity "t" with the key "id"
    And the connection is cut before XADD 2
    And the connection is cut after XADD 3
    When the source inserts 4 rows
    Then the stream "t" holds the rows 1 to 4
    And the streams match the golden file

  @O-17 @DLV-7
  Scenario: The sink gives up on a server that stays down
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    And the server goes down
    And the source inserts 2 rows
    Then the write fails
    When the server comes back
    And the source inserts 1 row
    Then the stream "t" holds the rows 1, 4
    And the streams match the golden file

  @O-18
  Scenario: With no password the sink connects without signing in
    Given the connection settings
      | disableAuth | false |
      | username    | app   |
    When the sink connects
    Then no username or password is sent

  @O-18
  Scenario: A password for a server that has none fails the connection
    Given the connection setting password is s3cret
    When the sink connects
    Then connecting fails

  @O-19 @OP-3
  Scenario Outline: An update with no old row has no before image
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT |
      | update | 1       |
    Then the last entry's before is (absent)
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @O-21 @DLV-6 @keep-id=an-error-reply-and-a-cut-in-one-batch-fail-the-write
  Scenario: An error reply and a disconnect in one batch fail the write
    Given the entity "t" with the key "id"
    And XADD 2 is answered with the error "OOM command not allowed when used memory > 'maxmemory'."
    And the connection is cut before XADD 3
    When the source inserts 3 rows
    Then the write fails
    And the stream "t" holds the row 1

  @O-24 @TRIM-2 @TRIM-4 @keep-id=trim-numbers-take-64-bits
  Scenario Outline: The trim settings accept 64-bit numbers
    Given the settings
      | trimStrategy              | <case>              |
      | trimMaxLen                | 9223372036854775807 |
      | trimMinIdRetentionSeconds | 9223372036854775807 |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then every XADD carries <clause>

    Examples:
      | case   | clause                       |
      | MAXLEN | MAXLEN ~ 9223372036854775807 |
      | MINID  | MINID ~ for 9223372036854775807 seconds before its write |

  @OP-1
  Scenario: A write of no changes succeeds
    Given the entity "t" with the key "id"
    When the source inserts 0 rows
    Then nothing is appended

  @FLAT-1 @O-4
  Scenario Outline: A name that appears twice is refused
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | <second>: MAP |
      | 1       | <map>         |
    Then the write fails
    And nothing is appended

    Examples:
      | case     | second | map                 |
      | in a row | id     | {}                  |
      | in a map | v      | {a: [{b: 1, b: 2}]} |

  @KEY-2 @JSON-1 @O-27 @strict
  Scenario: A padded template and a padded field name are not trimmed
    Given the settings
      | payloadLayout     | JSON           |
      | jsonFieldName     | " data "       |
      | streamKeyTemplate | " {entity}\t" |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    Then the only stream is " t\t"
    And the last entry's fields are " data "
