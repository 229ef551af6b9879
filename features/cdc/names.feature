@names
Feature: Names
  Each unusual text that is tested as a value is also tested as every kind of name: of a column, a key column, a member, a table, a schema,
  a stream, a field and a transaction, and on the texts of the settings and of a key mapping.

  @FLAT-1 @FLAT-4 @FLAT-5 @FLAT-7 @KEY-1 @KEY-3 @ID-1 @ID-2 @META-1 @META-3 @META-4 @VAL-10 @keep-id=every-name-in-the-flat-layout
  Scenario Outline: Unusual names in the flat layout
    Given the settings
      | streamKeyPrefix    | "<name>" |
      | includeBeforeImage | true     |
    And the entity "<name>" with the key "<name>"
    And the entity's schema is "<name>"
    When the source sends
      | op       | transaction | z: INT | "<name>": STRING | "<name> map": MAP          | "<name> null": INT | "<name> list": ARRAY |
      | insert   | "<name>"    | 1      | "<name>"         | {z: 1, "<name>": "<name>"} | null               | [{"<name>": null}]   |
      | before   |             | 1      | "<name>"         | {"<name>": OTHER "<name>"} | null               | ["<name>"]           |
      | update   | "<name>"    | 2      | "<name>"         | null                       | 7                  | []                   |
      | delete   |             | 2      | "<name>"         | null                       | 7                  | []                   |
      | truncate |             |        |                  |                            |                    |                      |
    Given the entity "t" with the key "id"
    And the entity's streamKey is "<name>"
    And the key mapping
      | prefix    | "<name>"         |
      | suffix    | "<name>"         |
      | separator | "<name>"         |
      | keys      | ["id", "<name>"] |
    When the source inserts
      | id: INT | "<name>": INT |
      | 1       | null          |
      | 2       | 3             |
    Then the streams match the reference encoder

    Examples:
      | case                            | name                             |
      | capitals                        | MiXed                            |
      | a space inside                  | two  words                       |
      | quotes                          | say \"hi\" it's                  |
      | a backslash                     | a\\b\\n\\                        |
      | line breaks                     | a\r\nb\nc                        |
      | a tab                           | a\tb                             |
      | NUL                             | a\u0000b                         |
      | control characters              | a\u0001\u001b\u001f\u007fb       |
      | invisible characters            | a\u0085\u00a0\u200b\u2028\ufeffb |
      | a byte order mark first         | \ufeffid                         |
      | a composed accent               | café                             |
      | a combining accent              | cafe\u0301                       |
      | letters whose case is irregular | İıßﬁK                            |
      | other scripts                   | 名前שלום                           |
      | beyond the basic plane          | 😀\udbff\udfff                    |
      | dots                            | a.b.c                            |
      | colons                          | a:b::c:                          |
      | a comma and other separators    | a,b;c=d\u007ce                   |
      | a path                          | /a/../b//                        |
      | markup                          | \u003cb\u003e&amp;               |
      | formats                         | %s%d%20{0}{}                     |
      | replacement patterns            | $1$&${x}\\1                      |
      | glob characters                 | [a]*?(+                          |
      | digits                          | 007                              |
      | a number                        | 1.0e3                            |
      | an index                        | 2                                |
      | null                            | null                             |
      | true                            | true                             |
      | JSON                            | {\"a\":[1]}                      |
      | RESP                            | *1\r\n$4\r\nPING                 |
      | a star                          | *                                |
      | a word of XADD                  | MAXLEN                           |
      | a prototype                     | __proto__                        |
      | a method                        | constructor                      |
      | a leading sign                  | -$#@x                            |
      | quoted as in SQL                | \"`[id]`\"                       |

  @FLAT-3 @FLAT-6 @KEY-2 @keep-id=every-name-with-a-sentinel-a-prefix-and-a-template
  Scenario Outline: Unusual names in the sentinel, the prefixes and the template
    Given the settings
      | nullValueMode       | SENTINEL                                        |
      | nullSentinel        | "<name>"                                        |
      | metadataFieldPrefix | "<name>"                                        |
      | streamKeyPrefix     | "<name>"                                        |
      | streamKeyTemplate   | "<name>/{prefix}/{scope}/{collection}/{entity}" |
      | includeBeforeImage  | true                                            |
    And the entity "<name>" with the key "<name>"
    And the entity's schema is "<name>"
    When the source sends
      | op       | transaction | z: INT | "<name>": STRING | "<name> map": MAP          | "<name> null": INT | "<name> list": ARRAY |
      | insert   | "<name>"    | 1      | "<name>"         | {z: 1, "<name>": "<name>"} | null               | [{"<name>": null}]   |
      | before   |             | 1      | "<name>"         | {"<name>": OTHER "<name>"} | null               | ["<name>"]           |
      | update   | "<name>"    | 2      | "<name>"         | null                       | 7                  | []                   |
      | delete   |             | 2      | "<name>"         | null                       | 7                  | []                   |
      | truncate |             |        |                  |                            |                    |                      |
    Given the entity "t" with the key "id"
    And the entity's streamKey is "<name>"
    And the key mapping
      | prefix    | "<name>"         |
      | suffix    | "<name>"         |
      | separator | "<name>"         |
      | keys      | ["id", "<name>"] |
    When the source inserts
      | id: INT | "<name>": INT |
      | 1       | null          |
      | 2       | 3             |
    Then the streams match the reference encoder

    Examples:
      | case                            | name                             |
      | capitals                        | MiXed                            |
      | a space inside                  | two  words                       |
      | quotes                          | say \"hi\" it's                  |
      | a backslash                     | a\\b\\n\\                        |
      | line breaks                     | a\r\nb\nc                        |
      | a tab                           | a\tb                             |
      | NUL                             | a\u0000b                         |
      | control characters              | a\u0001\u001b\u001f\u007fb       |
      | invisible characters            | a\u0085\u00a0\u200b\u2028\ufeffb |
      | a byte order mark first         | \ufeffid                         |
      | a composed accent               | café                             |
      | a combining accent              | cafe\u0301                       |
      | letters whose case is irregular | İıßﬁK                            |
      | other scripts                   | 名前שלום                           |
      | beyond the basic plane          | 😀\udbff\udfff                    |
      | dots                            | a.b.c                            |
      | colons                          | a:b::c:                          |
      | a comma and other separators    | a,b;c=d\u007ce                   |
      | a path                          | /a/../b//                        |
      | markup                          | \u003cb\u003e&amp;               |
      | formats                         | %s%d%20{0}{}                     |
      | replacement patterns            | $1$&${x}\\1                      |
      | glob characters                 | [a]*?(+                          |
      | digits                          | 007                              |
      | a number                        | 1.0e3                            |
      | an index                        | 2                                |
      | null                            | null                             |
      | true                            | true                             |
      | JSON                            | {\"a\":[1]}                      |
      | RESP                            | *1\r\n$4\r\nPING                 |
      | a star                          | *                                |
      | a word of XADD                  | MAXLEN                           |
      | a prototype                     | __proto__                        |
      | a method                        | constructor                      |
      | a leading sign                  | -$#@x                            |
      | quoted as in SQL                | \"`[id]`\"                       |

  @JSON-1 @JSON-2 @JSON-4 @META-4 @VAL-10 @keep-id=every-name-in-the-json-layout
  Scenario Outline: Unusual names in the JSON layout
    Given the settings
      | payloadLayout      | JSON     |
      | jsonFieldName      | "<name>" |
      | includeBeforeImage | true     |
    And the entity "<name>" with the key "<name>"
    And the entity's schema is "<name>"
    When the source sends
      | op       | transaction | z: INT | "<name>": STRING | "<name> map": MAP          | "<name> null": INT | "<name> list": ARRAY |
      | insert   | "<name>"    | 1      | "<name>"         | {z: 1, "<name>": "<name>"} | null               | [{"<name>": null}]   |
      | before   |             | 1      | "<name>"         | {"<name>": OTHER "<name>"} | null               | ["<name>"]           |
      | update   | "<name>"    | 2      | "<name>"         | null                       | 7                  | []                   |
      | delete   |             | 2      | "<name>"         | null                       | 7                  | []                   |
      | truncate |             |        |                  |                            |                    |                      |
    Given the entity "t" with the key "id"
    And the entity's streamKey is "<name>"
    And the key mapping
      | prefix    | "<name>"         |
      | suffix    | "<name>"         |
      | separator | "<name>"         |
      | keys      | ["id", "<name>"] |
    When the source inserts
      | id: INT | "<name>": INT |
      | 1       | null          |
      | 2       | 3             |
    Then the streams match the reference encoder

    Examples:
      | case                            | name                             |
      | capitals                        | MiXed                            |
      | a space inside                  | two  words                       |
      | quotes                          | say \"hi\" it's                  |
      | a backslash                     | a\\b\\n\\                        |
      | line breaks                     | a\r\nb\nc                        |
      | a tab                           | a\tb                             |
      | NUL                             | a\u0000b                         |
      | control characters              | a\u0001\u001b\u001f\u007fb       |
      | invisible characters            | a\u0085\u00a0\u200b\u2028\ufeffb |
      | a byte order mark first         | \ufeffid                         |
      | a composed accent               | café                             |
      | a combining accent              | cafe\u0301                       |
      | letters whose case is irregular | İıßﬁK                            |
      | other scripts                   | 名前שלום                           |
      | beyond the basic plane          | 😀\udbff\udfff                    |
      | dots                            | a.b.c                            |
      | colons                          | a:b::c:                          |
      | a comma and other separators    | a,b;c=d\u007ce                   |
      | a path                          | /a/../b//                        |
      | markup                          | \u003cb\u003e&amp;               |
      | formats                         | %s%d%20{0}{}                     |
      | replacement patterns            | $1$&${x}\\1                      |
      | glob characters                 | [a]*?(+                          |
      | digits                          | 007                              |
      | a number                        | 1.0e3                            |
      | an index                        | 2                                |
      | null                            | null                             |
      | true                            | true                             |
      | JSON                            | {\"a\":[1]}                      |
      | RESP                            | *1\r\n$4\r\nPING                 |
      | a star                          | *                                |
      | a word of XADD                  | MAXLEN                           |
      | a prototype                     | __proto__                        |
      | a method                        | constructor                      |
      | a leading sign                  | -$#@x                            |
      | quoted as in SQL                | \"`[id]`\"                       |

  @FLAT-4 @FLAT-5 @JSON-2 @KEY-3 @ID-1 @META-1 @VAL-10 @keep-id=names-that-are-nearly-the-same-stay-apart
  Scenario Outline: Names that are nearly the same are not confused
    Given the settings
      | payloadLayout      | <layout> |
      | includeBeforeImage | true     |
    And the entity "<one>" with the key "<other>"
    When the source sends
      | op     | "<one>": INT | "<other>": STRING | m: MAP                     |
      | insert | 1            | a                 | {"<one>": 1, "<other>": 2} |
      | before | 1            | a                 | {"<other>": 2, "<one>": 1} |
      | update | null         | a                 | {"<other>": null}          |
      | delete | 2            | a                 | null                       |
    Given the entity "<other>" with the key "<one>"
    When the source inserts
      | "<one>": INT | "<other>": STRING |
      | 3            | null              |
    Then the streams match the reference encoder

    Examples:
      | case                          | layout | one    | other      |
      | case, flat                    | FLAT   | name   | Name       |
      | case, JSON                    | JSON   | name   | Name       |
      | the form of an accent, flat   | FLAT   | café   | cafe\u0301 |
      | the form of an accent, JSON   | JSON   | café   | cafe\u0301 |
      | case folding, flat            | FLAT   | straße | strasse    |
      | case folding, JSON            | JSON   | straße | strasse    |
      | a number's spelling, flat     | FLAT   | 1      | 01         |
      | a number's spelling, JSON     | JSON   | 1      | 01         |
      | a separator, flat             | FLAT   | a.b    | a_b        |
      | a separator, JSON             | JSON   | a.b    | a_b        |
      | a start that they share, flat | FLAT   | id2    | id         |
      | a start that they share, JSON | JSON   | id2    | id         |
      | their hash in Java, flat      | FLAT   | Aa     | BB         |
      | their hash in Java, JSON      | JSON   | Aa     | BB         |

  @FLAT-4 @FLAT-5 @FLAT-7 @JSON-2 @META-4 @VAL-10
  Scenario Outline: A column or a member may have a blank or a padded name
    Given the settings
      | payloadLayout      | <case> |
      | includeBeforeImage | true   |
    And the entity "t" with the key " id "
    When the source sends
      | op     | " id ": INT | id: INT | "": INT | " ": INT | "id\n": MAP                    |
      | before | 1           | 2       | 3       | 4        | {"": 1, " ": 2, "a ": 3, a: 4} |
      | update | 1           | 5       | 6       | null     | {"": null}                     |
      | insert | 2           | 5       | null    | 7        | null                           |
      | delete | 2           | 5       | null    | 7        | null                           |
    Then the streams match the reference encoder

    Examples:
      | case |
      | FLAT |
      | JSON |

  @KEY-3 @ID-1 @META-1 @META-4 @keep-id=entities-whose-names-join-to-the-same-text-stay-apart
  Scenario: Entities whose joined names are equal are not confused
    Given the entity "b.c" with the key "id"
    And the entity's schema is a
    When the source inserts 1 row
    Given the entity "c" with the key "id"
    And the entity's schema is a.b
    When the source inserts 1 row
    Given the entity "a.b.c" with the key "id"
    When the source inserts 1 row
    Given the entity "bc" with the key "id"
    And the entity's schema is a
    When the source inserts 1 row
    Given the entity "c" with the key "id"
    And the entity's schema is ab
    When the source inserts 1 row
    Then the streams match the reference encoder

  @KEY-3 @KEY-2 @ID-1 @ID-2 @META-1 @keep-id=a-name-that-already-starts-with-the-name-before-it-is-joined-to-it-all-the-same
  Scenario Outline: A prefix is added even if the name already starts with it
    Given the setting streamKeyPrefix is <first>
    And the entity "<second>" with the key "id"
    And the entity's schema is <first>
    When the source inserts
      | id: STRING |
      | <second>   |
    Given the entity's schema is <second>
    And the key mapping
      | prefix | <first>  |
      | suffix | <second> |
    When the source inserts
      | id: STRING |
      | <second>   |
    Then the streams match the reference encoder

    Examples:
      | case                   | first | second       |
      | a dot                  | shop  | shop.orders  |
      | a colon                | shop  | shop:orders  |
      | two colons             | shop  | shop::orders |
      | the same name          | shop  | shop         |
      | a separator at the end | shop: | :orders.     |

  @CONN-2 @CONN-5
  Scenario Outline: The names of a connection are sent as they are
    Given the server has only the user "<user>" with the password "<password>"
    And the connection settings
      | username              | "<user>"     |
      | password              | "<password>" |
      | clientName            | "<client>"   |
      | commandTimeoutSeconds | 5            |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    And the server closes the idle connections
    And the source inserts 1 row
    Then every XADD comes from the user "<user>"
    And every XADD comes from a connection named "<client>"

    Examples:
      | case                     | user        | password      | client       |
      | capitals                 | MiXed       | MiXed         | MiXed        |
      | the signs of a URL       | a@b:c/d?e#f | a@b:c/d?e#f   | a@b:c/d?e#f  |
      | escapes                  | a%40b+c%s   | a%40b+c%s     | a%40b+c%s    |
      | quotes and a backslash   | dom\\ain\"' | pass\\word\"' | na\\me\"'    |
      | other scripts            | naïve名😀     | cafe\u0301名😀  | {a},[b];$1=~ |
      | digits                   | 007         | 007           | 007          |
      | words                    | null        | false         | null         |
      | the default user by name | default     | a\tb c        | 0            |

  @CONN-8 @KEY-1
  Scenario: Any stream key is routed to its node
    Given a cluster of three nodes
    And the entity "t" with the key "id"
    And the entity's streamKey is "a{b"
    When the source inserts 1 row
    Given the entity's streamKey is "}a{"
    When the source inserts 1 row
    Given the entity's streamKey is "{{a}}b"
    When the source inserts 1 row
    Given the entity's streamKey is "{}{a}"
    When the source inserts 1 row
    Given the entity's streamKey is "x{a}{b}"
    When the source inserts 1 row
    Given the entity's streamKey is "{名}前"
    When the source inserts 1 row
    Given the entity's streamKey is "😀 é"
    When the source inserts 1 row
    Given the entity's streamKey is "a\r\n b "
    When the source inserts 1 row
    Given the entity's streamKey is "long"*1100
    When the source inserts 1 row
    Then the streams match the reference encoder

  @FLAT-8 @FLAT-3 @DLV-7
  Scenario Outline: Every metadata name collides, under every prefix
    Given the settings
      | metadataFieldPrefix | "<prefix>" |
      | includeBeforeImage  | true       |
    And the entity "t" with the key "id"
    When the source inserts 1 row
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>op": INT |
      | tx          | 1000  | 1       | 1                 |
      | tx          | 1000  | 1       | 2                 |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>snapshot": INT |
      | tx          | 1000  | 1       | 1                       |
      | tx          | 1000  | 1       | 2                       |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>entity": INT |
      | tx          | 1000  | 1       | 1                     |
      | tx          | 1000  | 1       | 2                     |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>key": INT |
      | tx          | 1000  | 1       | 1                  |
      | tx          | 1000  | 1       | 2                  |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>keys": INT |
      | tx          | 1000  | 1       | 1                   |
      | tx          | 1000  | 1       | 2                   |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>ts_ms": INT |
      | tx          | 1000  | 1       | 1                    |
      | tx          | 1000  | 1       | 2                    |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>source_ts_ms": INT |
      | tx          | 1000  | 1       | 1                           |
      | tx          | 1000  | 1       | 2                           |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>transaction": INT |
      | tx          | 1000  | 1       | 1                          |
      | tx          | 1000  | 1       | 2                          |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>before": INT |
      | tx          | 1000  | 1       | 1                     |
      | tx          | 1000  | 1       | 2                     |
    Then the write fails
    When the source updates
      | transaction | ts_ms | id: INT | "<prefix>nulls": INT |
      | tx          | 1000  | 1       | 1                    |
      | tx          | 1000  | 1       | 2                    |
    Then the write fails
    And the stream "t" holds the row 1

    Examples:
      | case               | prefix  |
      | the default        | _       |
      | none               |         |
      | capitals and signs | Meta.$( |

  @KEY-2 @keep-id=the-signs-of-other-template-languages-are-plain-text
  Scenario: Placeholders of other template languages are plain text
    Given the settings
      | streamKeyPrefix   | p                                                                      |
      | streamKeyTemplate | "${collection} #{scope} %{prefix} \\{entity} @{scope} {{scope}} { scope } {scope:x} {0} {} $scope '{scope}' }{" |
    And the entity "t" with the key "id"
    And the entity's schema is s
    When the source inserts 1 row
    Then the only stream is "$t #s %p \\s.t @s {s} { scope } {scope:x} {0} {} $scope 's' }{"
