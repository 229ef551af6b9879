Feature: The document id
  The id inside an entry names the row: its scope, its collection and the values of its key columns.

  @ID-1 @ID-4
  Scenario Outline: The id joins the scope, the collection and the key values
    Given the setting payloadLayout is <layout>
    And the entity "t" with the keys "a", "b"
    And the entity's schema is <schema>
    When the source sends
      | op     | a: <a type> | note: STRING | b: <b type> |
      | insert | <a>         | new          | <b>         |
      | before | <a>         | new          | <b>         |
      | update | <a>         | changed      | <b>         |
      | delete | <a>         | changed      | <b>         |
    Then the last entry's key is <id>
    And the streams match the golden file

    Examples:
      | case                              | layout | schema   | a type | a                | b type      | b                               | id                                        |
      | no scope                          | FLAT   | (absent) | INT    | 2                | STRING      | x                               | t::2::x                                   |
      | a scope                           | FLAT   | Shop     | INT    | 2                | STRING      | x                               | Shop::t::2::x                             |
      | a scope, in json                  | JSON   | Shop     | INT    | 2                | STRING      | x                               | Shop::t::2::x                             |
      | an empty scope                    | FLAT   | ""       | INT    | 2                | STRING      | x                               | t::2::x                                   |
      | a blank scope                     | FLAT   | " \t"    | INT    | 2                | STRING      | x                               | t::2::x                                   |
      | a blank scope, in json            | JSON   | " "      | INT    | 2                | STRING      | x                               | t::2::x                                   |
      | zero and a negative               | FLAT   | (absent) | SHORT  | 0                | BYTE        | -128                            | t::0::-128                                |
      | long integers                     | FLAT   | (absent) | LONG   | 9007199254740993 | BIG_INTEGER | -123456789012345678901234567890 | t::9007199254740993::-123456789012345678901234567890 |
      | long integers, in json            | JSON   | (absent) | LONG   | 9007199254740993 | BIG_INTEGER | 18446744073709551616            | t::9007199254740993::18446744073709551616 |
      | nothing is escaped                | FLAT   | (absent) | STRING | a::b             | STRING      | "C\\ \"d\" %/é:"                | "t::a::b::C\\ \"d\" %/é:"                 |
      | nothing is escaped, in json       | JSON   | (absent) | STRING | a::b             | STRING      | "C\\ \"d\" %/é:"                | "t::a::b::C\\ \"d\" %/é:"                 |
      | text that looks like other things | FLAT   | (absent) | STRING | 007              | STRING      | "null"                          | t::007::null                              |
      | empty text                        | FLAT   | (absent) | STRING | ""               | STRING      | x                               | t::::x                                    |
      | the last is null                  | FLAT   | (absent) | INT    | 1                | INT         | null                            | t::1::                                    |
      | the last is null, in json         | JSON   | (absent) | INT    | 1                | INT         | null                            | t::1::                                    |
      | the first is null                 | FLAT   | (absent) | STRING | null             | INT         | 2                               | t::::2                                    |
      | both are null                     | FLAT   | (absent) | INT    | null             | STRING      | null                            | t::::                                     |

  @ID-4 @FLAT-6
  Scenario: A null key is an empty component, not the sentinel
    Given the settings
      | nullValueMode | SENTINEL |
      | nullSentinel  | ~        |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT |
      | null    |
    Then the last entry's key is t::
    And its field "id" is ~
    And the streams match the golden file

  @ID-1 @META-4
  Scenario Outline: Key columns are found by their exact name, and keep their order
    Given the setting payloadLayout is <case>
    And the entity "t" with the keys "z", "A", "m"
    When the source inserts
      | id: INT | a: INT | z: INT | A: INT | Z: INT | m: INT |
      | 9       | 8      | 3      | 1      | 7      | 2      |
    Then the last entry's key is t::3::1::2
    And its keys is {"z":3,"A":1,"m":2}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-2 @O-8
  Scenario Outline: A key mapping replaces parts of the id
    Given the setting payloadLayout is <layout>
    And the entity "t" with the keys "a", "b"
    And the entity's schema is shop
    And the key mapping
      | prefix    | <prefix>    |
      | separator | <separator> |
      | suffix    | <suffix>    |
      | keys      | <keys>      |
    When the source sends
      | op     | a: INT | b: INT | c: STRING |
      | insert | 1      | 2      | x         |
      | before | 1      | 2      | x         |
      | update | 1      | 2      | x         |
      | delete | 1      | 2      | x         |
    Then the last entry's key is <id>
    And its entity is shop.t
    And the only stream is "shop:t"
    And the streams match the golden file

    Examples:
      | case                         | layout | prefix   | separator | suffix   | keys     | id                                          |
      | prefix and separator         | FLAT   | ADR      | -         | (absent) | (absent) | <O-8: ADR-1-2 \| ADR1-2>                    |
      | prefix alone                 | FLAT   | ADR      | (absent)  | (absent) | (absent) | <O-8: ADR::1::2 \| ADR1::2>                 |
      | suffix alone                 | FLAT   | (absent) | (absent)  | v1       | (absent) | <O-8: shop::t::1::2::v1 \| shop::t::1::2v1> |
      | columns alone                | FLAT   | (absent) | (absent)  | (absent) | b, c     | shop::t::2::x                               |
      | fewer columns                | FLAT   | (absent) | (absent)  | (absent) | a        | shop::t::1                                  |
      | a separator of several signs | FLAT   | P        | ".$1"     | (absent) | (absent) | <O-8: P.$11.$12 \| P1.$12>                  |
      | a space as the separator     | FLAT   | P        | " "       | (absent) | (absent) | <O-8: P 1 2 \| P1 2>                        |
      | all four                     | FLAT   | ADR      | -         | v1       | a, c     | <O-8: ADR-1-x-v1 \| ADR-1-xv1 \| ADR1-x-v1 \| ADR1-xv1> |
      | all four, in json            | JSON   | ADR      | -         | v1       | a, c     | <O-8: ADR-1-x-v1 \| ADR-1-xv1 \| ADR1-x-v1 \| ADR1-xv1> |
      | nothing                      | FLAT   | (absent) | (absent)  | (absent) | (absent) | shop::t::1::2                               |

  @ID-2 @ID-3 @ID-4 @keep-id=a-mapped-column-that-is-null-is-present
  Scenario Outline: A mapped column that is null does not count as missing
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    And the key mapping
      | keys | id, region, code |
    When the source inserts
      | id: INT | region: STRING | code: STRING |
      | 1       | null           | x            |
    Then the last entry's key is t::1::::x
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-2 @ID-1 @keep-id=a-mapping-belongs-to-its-entity
  Scenario: A key mapping does not affect other entities
    Given the entity "t" with the key "id"
    And the key mapping
      | prefix    | P |
      | separator | - |
    When the source inserts 1 row
    Given the entity "u" with the key "id"
    When the source inserts 1 row
    Then the last entry's key is u::2
    Given the entity "t" with the key "id"
    When the source inserts 1 row
    Then the last entry's key is t::3
    And the streams match the golden file

  @ID-3
  Scenario Outline: A change that lacks a mapped column fails the write
    Given the setting payloadLayout is <layout>
    And the entity "t" with the key "id"
    And the key mapping
      | keys | id, region |
    When the source sends
      | op   | id: INT | Region: STRING |
      | <op> | 1       | eu             |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case        | layout | op     |
      | flat insert | FLAT   | insert |
      | flat update | FLAT   | update |
      | flat delete | FLAT   | delete |
      | json insert | JSON   | insert |
      | json update | JSON   | update |
      | json delete | JSON   | delete |

  @ID-3
  Scenario Outline: A mapped column is not taken from the other image
    Given the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    And the key mapping
      | keys | id, region |
    When the source sends
      | op      | id: INT | region: STRING |
      | <other> | 1       | eu             |
      | <case>  | 1       | (absent)       |
    Then the write fails
    And nothing is appended

    Examples:
      | case   | other  |
      | update | before |
      | insert | before |
      | delete | after  |

  @ID-3 @DLV-7 @O-14 @keep-id=nothing-is-appended-from-a-refused-change-on
  Scenario Outline: Neither a refused change nor any later one is appended
    Given the setting pipelineBatchSize is <batch>
    And the entity "t" with the key "id"
    And the key mapping
      | keys | id, region |
    When the source inserts
      | id: INT | region: STRING |
      | 1       | eu             |
      | 2       | eu             |
      | 3       | (absent)       |
      | 4       | eu             |
    Then the write fails
    When the source inserts
      | id: INT | region: STRING |
      | 5       | us             |
    Then the last entry's key is t::5::us
    And the streams match the golden file

    Examples:
      | case              | batch    |
      | in one batch      | (absent) |
      | in batches of one | 1        |

  @ID-3 @OP-5
  Scenario Outline: A marker needs no mapped column, and has no id
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    And the key mapping
      | prefix | P      |
      | keys   | region |
    When the source sends
      | op       | snapshot |
      | truncate | false    |
      | truncate | true     |
    Then the stream "t" has 2 entries
    And its key is (absent)
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-2 @O-8
  Scenario Outline: A snapshot row has the mapped id too
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    And the key mapping
      | prefix    | P    |
      | separator | -    |
      | keys      | code |
    When the source sends
      | op     | snapshot | id: INT | code: STRING |
      | delete | true     | 1       | x            |
      | update | true     | 2       | y            |
      | insert | true     | 3       | z            |
    Then the last entry's key is <O-8: P-z | Pz>
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @ID-3 @keep-id=the-mapped-column-that-a-change-lacks-may-stand-anywhere-in-the-list
  Scenario Outline: A missing mapped column fails the write at any position in the mapping
    Given the entity "t" with the key "id"
    And the key mapping
      | keys | <keys> |
    When the source inserts
      | id: INT | code: STRING |
      | 1       | x            |
    Then the write fails
    And nothing is appended
    And the streams match the golden file

    Examples:
      | case          | keys             |
      | alone         | region           |
      | first         | region, id       |
      | in the middle | id, region, code |
