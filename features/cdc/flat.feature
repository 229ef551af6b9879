Feature: The flat layout
  Metadata fields come first, then one field for each column.

  @FLAT-1 @FLAT-2 @FLAT-3 @FLAT-7 @keep-id=all-ten-metadata-fields-stand-in-order-under-the-prefix
  Scenario Outline: All ten metadata fields are in order, with the prefix
    The last entry has all ten. `_nulls` follows the columns, and the other nine come before them. `metadataFieldPrefix` replaces the `_`.

    Given the settings
      | payloadLayout       | FLAT      |
      | metadataFieldPrefix | <setting> |
      | includeBeforeImage  | true      |
    And the entity "t" with the key "id"
    When the source sends
      | op       | transaction | ts_ms         | age: INT | id: INT | name: STRING |
      | truncate |             |               |          |         |              |
      | delete   |             |               | 36       | 2       | Bob          |
      | before   |             |               | 36       | 1       | Ada          |
      | update   | tx-41       | 1700000000000 | null     | 1       | Ada          |
    Then the last entry's fields are "<p>op", "<p>snapshot", "<p>entity", "<p>key", "<p>keys", "<p>ts_ms", "<p>source_ts_ms", "<p>transaction", "<p>before", "id", "name", "<p>nulls"
    And the streams match the golden file

    Examples:
      | case        | setting  | p             |
      | the default | (absent) | _             |
      | a word      | Meta.    | Meta.         |
      | empty       | ""       |               |
      | padded      | " m "    | \u0020m\u0020 |
      | one space   | " "      | \u0020        |

  @FLAT-1
  Scenario: Columns keep the source's order
    Given the entity "t" with the key "id"
    When the source inserts
      | z: INT | gone: INT | a: INT | id: INT | m: INT | 10: INT | 2: INT | B: INT |
      | 1      | null      | 2      | 3       | 4      | 5       | 6      | 7      |
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "z", "a", "id", "m", "10", "2", "B", "_nulls"
    And the streams match the golden file

  @FLAT-1 @FLAT-4 @keep-id=each-row-brings-its-own-columns-and-types
  Scenario: Rows of one table may have different columns and types
    Rows of one table may differ in their columns and types, so read each entry by the names of its fields.

    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | a: INT   | b: STRING |
      | 1       | 2        | (absent)  |
      | 2       | (absent) | x         |
    And the source inserts
      | b: BYTE_ARRAY | c: BOOLEAN | id: STRING | a: BIG_DECIMAL |
      | /w==          | true       | 3          | 2.50           |
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "b", "c", "id", "a"
    And its keys is {"id":"3"}
    And the streams match the golden file

  @FLAT-1 @FLAT-4 @JSON-2 @META-4
  Scenario Outline: Column names are kept as they are
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "the \"id\""
    When the source updates
      | "the \"id\"": INT | Name: INT | name: INT | " padded ": INT | a.b: INT | "tab\t\\": INT | 名前: INT | __proto__: INT | *: INT | MAXLEN: INT |
      | 1                 | 2         | 3         | 4               | 5        | 6              | 7       | 8              | 9      | 10          |
      | 1                 | 12        | 13        | 14              | 15       | 16             | 17      | 18             | 19     | 20          |
    Then the last entry's keys is {"the \"id\"":1}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @FLAT-1 @FLAT-4 @JSON-2
  Scenario Outline: A wide row keeps every column
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | c0: INT | c37: INT | c74: INT | c31: INT | c68: INT | c25: INT | c62: INT | c19: INT | c56: INT | c13: INT | c50: INT | c7: INT | c44: INT | c1: INT | c38: INT | c75: INT | c32: INT | c69: INT | c26: INT | c63: INT | c20: INT | c57: INT | c14: INT | c51: INT | c8: INT | c45: INT | c2: INT | c39: INT | c76: INT | c33: INT | c70: INT | c27: INT | c64: INT | c21: INT | c58: INT | c15: INT | c52: INT | c9: INT | c46: INT | c3: INT | c40: INT | c77: INT | c34: INT | c71: INT | c28: INT | c65: INT | c22: INT | c59: INT | c16: INT | c53: INT | c10: INT | c47: INT | c4: INT | c41: INT | c78: INT | c35: INT | c72: INT | c29: INT | c66: INT | c23: INT | c60: INT | c17: INT | c54: INT | c11: INT | c48: INT | c5: INT | c42: INT | c79: INT | c36: INT | c73: INT | c30: INT | c67: INT | c24: INT | c61: INT | c18: INT | c55: INT | c12: INT | c49: INT | c6: INT | c43: INT |
      | 1       | 0       | 1        | 2        | 3        | 4        | 5        | 6        | 7        | 8        | 9        | 10       | 11      | 12       | 13      | 14       | 15       | 16       | 17       | 18       | 19       | 20       | 21       | 22       | 23       | 24      | 25       | 26      | 27       | 28       | 29       | 30       | 31       | 32       | 33       | 34       | 35       | 36       | 37      | 38       | 39      | 40       | 41       | 42       | 43       | 44       | 45       | 46       | 47       | 48       | 49       | 50       | 51       | 52      | 53       | 54       | 55       | 56       | 57       | 58       | 59       | 60       | 61       | 62       | 63       | 64       | 65      | 66       | 67       | 68       | 69       | 70       | 71       | 72       | 73       | 74       | 75       | 76       | 77       | 78      | 79       |
    Then the stream "t" has 1 entry
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @FLAT-4 @FLAT-1
  Scenario: A delete has only its key columns
    The source sent the whole row, but `name` and `age` are not part of the key, so the entry leaves them out.

    Given the entity "t" with the keys "region", "id"
    When the source deletes
      | name: STRING | region: STRING | age: INT | id: INT |
      | Ada          | eu             | null     | 1       |
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "region", "id"
    And the streams match the golden file

  @FLAT-2 @OP-5 @FLAT-5
  Scenario: A marker has only the four fields that are always there
    Given the entity "t" with the key "id"
    When the source truncates
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_ts_ms"
    And the streams match the golden file

  @FLAT-8 @FLAT-3
  Scenario Outline: A column named like a metadata field of its entry fails the write
    A consumer could not tell the column from the metadata. Another `metadataFieldPrefix`, or the JSON layout, avoids the collision.

    Given the settings
      | metadataFieldPrefix | <prefix> |
      | nullValueMode       | <mode>   |
      | includeBeforeImage  | true     |
    And the entity "t" with the key "id"
    When the source updates
      | transaction | ts_ms         | id: INT | <column>: STRING |
      |             |               | 1       | old              |
      | tx-41       | 1700000000000 | 1       | new              |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case                        | prefix   | mode     | column        |
      | op                          | (absent) | (absent) | _op           |
      | snapshot                    | (absent) | (absent) | _snapshot     |
      | entity                      | (absent) | (absent) | _entity       |
      | key                         | (absent) | (absent) | _key          |
      | keys                        | (absent) | (absent) | _keys         |
      | ts_ms                       | (absent) | (absent) | _ts_ms        |
      | source_ts_ms                | (absent) | (absent) | _source_ts_ms |
      | transaction                 | (absent) | (absent) | _transaction  |
      | before                      | (absent) | (absent) | _before       |
      | nulls, with nothing null    | (absent) | (absent) | _nulls        |
      | under the sentinel mode     | (absent) | SENTINEL | _op           |
      | under another prefix        | meta.    | (absent) | meta.key      |
      | nulls, under another prefix | meta.    | (absent) | meta.nulls    |
      | under the empty prefix      | ""       | (absent) | entity        |

  @FLAT-8 @keep-id=a-key-column-collides-too
  Scenario Outline: A key column named like a metadata field fails the write too
    Given the entity "t" with the key "_key"
    When the source sends
      | op     | _key: INT | age: INT |
      | <case> | 1         | null     |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case   |
      | insert |
      | delete |

  @FLAT-8 @FLAT-5
  Scenario: A column named like the nulls field fails the write when another is null
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | _nulls: STRING | age: INT |
      | 1       | x              | null     |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

  @FLAT-8 @DLV-7 @O-14
  Scenario: A collision in a later change fails that write only
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    And the source inserts
      | id: INT | _op: STRING |
      | 2       | (absent)    |
      | 3       | x           |
      | 4       | (absent)    |
    Then the write fails
    When the source inserts 1 row
    Then the stream "t" holds the rows 1, maybe 2, 5
    And the streams match the golden file

  @FLAT-8 @FLAT-3
  Scenario Outline: Names that only resemble metadata are ordinary columns
    Given the setting metadataFieldPrefix is <prefix>
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | <a>: INT | <b>: INT | <c>: INT | <d>: INT |
      | 1       | 2        | 3        | 4        | 5        |
    Then the last entry's field "<a>" is 2
    And the streams match the golden file

    Examples:
      | case                                     | prefix   | a   | b          | c      | d       |
      | another letter case                      | (absent) | _OP | _Key       | _NULLS | _Ts_ms  |
      | other names under the prefix             | (absent) | _id | _operation | _after | _       |
      | no prefix, or two                        | (absent) | op  | key        | __op   | "_op "  |
      | the default names under another prefix   | meta.    | _op | _key       | _nulls | meta_op |
      | the default names under the empty prefix | ""       | _op | _nulls     | after  | payload |

  @FLAT-8 @FLAT-4 @keep-id=a-name-that-is-not-one-of-the-rows-fields-cannot-collide
  Scenario: Only the row's columns can collide with metadata fields
    Given the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | _op: STRING | inner: MAP            |
      | before | 1       | old         | {}                    |
      | update | 1       | (absent)    | {_op: "x", _nulls: 1} |
      | delete | 1       | old         | {}                    |
    Then the last entry's op is delete
    And its before is {"id":1,"_op":"old","inner":{}}
    And the streams match the golden file

  @FLAT-1 @JSON-1
  Scenario: The JSON field's name has no effect
    Given the setting jsonFieldName is doc
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | doc: STRING |
      | 1       | x           |
    Then the last entry's field "doc" is x
    And the streams match the golden file

  @FLAT-1
  Scenario: A later row of a write has its own order of columns
    Given the entity "t" with the key "id"
    When the source inserts
      | a: INT   | id: INT | b: INT   | c: INT |
      | (absent) | 1       | (absent) | 2      |
      | 3        | 4       | 5        | 6      |
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "a", "id", "b", "c"
    And the streams match the golden file

  @FLAT-1
  Scenario: A later write has the same columns in another order
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | a: INT | b: INT |
      | 1       | 2      | 3      |
    And the source inserts
      | b: INT | a: INT | id: INT |
      | 4      | 5      | 6       |
    Then the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "b", "a", "id"
    And the streams match the golden file
