Feature: Metadata
  An entry holds more than the row: the entity, the times, the transaction and the keys.

  @META-1
  Scenario Outline: The entity is the full name
    Given the setting payloadLayout is <layout>
    And the entity <table> with the key "id"
    And the entity's schema is <schema>
    When the source truncates
    And the source inserts 1 row
    Then the last entry's entity is <entity>
    And the streams match the golden file

    Examples:
      | case                 | layout | schema | table       | entity       |
      | flat, a scope        | FLAT   | Shop   | "Orders"    | Shop.Orders  |
      | flat, an empty scope | FLAT   | ""     | "orders"    | orders       |
      | flat, a blank scope  | FLAT   | " \t"  | "orders"    | orders       |
      | flat, a repeat       | FLAT   | shop   | "shop.t"    | shop.shop.t  |
      | flat, odd names      | FLAT   | a.b:c  | "d \"é\"\\" | a.b:c.d "é"\ |
      | json, a scope        | JSON   | Shop   | "Orders"    | Shop.Orders  |
      | json, an empty scope | JSON   | ""     | "orders"    | orders       |
      | json, a blank scope  | JSON   | " \t"  | "orders"    | orders       |
      | json, a repeat       | JSON   | t      | "t"         | t.t          |
      | json, odd names      | JSON   | a.b:c  | "d \"é\"\\" | a.b:c.d "é"\ |

  @META-1
  Scenario Outline: The time is the sink's clock during each write
    An entry's `ts_ms` says when the sink wrote it. The time of the source's transaction is in `source_ts_ms`.

    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the sink connects
    And 120 ms pass
    And the source inserts
      | transaction | ts_ms         | id: INT |
      | tx-1        | 1700000000000 | 1       |
    And 120 ms pass
    And the source truncates
    And 120 ms pass
    And the source inserts 1 row
    Then the stream "t" has 3 entries
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-2 @META-3 @FLAT-2
  Scenario Outline: The source time is shown only when it is above zero
    Given the setting payloadLayout is <layout>
    And the entity "t" with the key "id"
    When the source sends
      | op     | transaction | ts_ms  | id: INT |
      | insert | tx-1        | <sent> | 1       |
      | update | tx-1        | <sent> | 1       |
    Then the last entry's source_ts_ms is <shown>
    And its transaction is tx-1
    And the streams match the golden file

    Examples:
      | case           | layout | sent          | shown         |
      | flat           | FLAT   | 1700000000123 | 1700000000123 |
      | flat, one      | FLAT   | 1             | 1             |
      | flat, in 1970  | FLAT   | 1700000000    | 1700000000    |
      | flat, future   | FLAT   | 4102444800000 | 4102444800000 |
      | flat, zero     | FLAT   | 0             | (absent)      |
      | flat, negative | FLAT   | -1            | (absent)      |
      | flat, none     | FLAT   | (absent)      | (absent)      |
      | json           | JSON   | 1700000000123 | 1700000000123 |
      | json, one      | JSON   | 1             | 1             |
      | json, in 1970  | JSON   | 1700000000    | 1700000000    |
      | json, future   | JSON   | 4102444800000 | 4102444800000 |
      | json, zero     | JSON   | 0             | (absent)      |
      | json, negative | JSON   | -1            | (absent)      |
      | json, none     | JSON   | (absent)      | (absent)      |

  @META-3
  Scenario Outline: A transaction id is opaque text
    The id is kept exactly as the source gave it. Do not read it as a number.

    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts
      | transaction    | id: INT |
      | 0              | 1       |
      | " 0/16B3748 "  | 2       |
      | {"lsn": "é\n"} | 3       |
      | null           | 4       |
      | 0041           | 5       |
    Then the last entry's transaction is 0041
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-2 @META-3 @OP-1 @DLV-1
  Scenario Outline: Each change has its own transaction, and source times need not rise
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source inserts
      | transaction | ts_ms | id: INT |
      | tx-1        | 2000  | 1       |
      | tx-2        | 1000  | 2       |
      | tx-2        | 1000  | 3       |
      | tx-3        |       | 4       |
      |             |       | 5       |
    Then the stream "t" holds the rows 1 to 5
    And its transaction is (absent)
    And its source_ts_ms is (absent)
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-3 @O-15 @META-2
  Scenario Outline: A snapshot row with no transaction takes the snapshot's
    Given the setting payloadLayout is <layout>
    And the entity "t" with the key "id"
    When the source sends
      | op   | snapshot | snapshot transaction | snapshot ts_ms | id: INT |
      | <op> | true     | start-0              | 0              | 1       |
      | <op> | true     |                      |                | 2       |
      | <op> | true     | start-1              | 1600000000000  | 3       |
    Then the last entry's transaction is start-1
    And the streams match the golden file

    Examples:
      | case        | layout | op     |
      | flat insert | FLAT   | insert |
      | flat update | FLAT   | update |
      | json insert | JSON   | insert |
      | json update | JSON   | update |

  @META-2 @META-3
  Scenario Outline: A snapshot row's own transaction comes first
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source sends
      | op     | snapshot | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | id: INT |
      | insert | true     | tx-1        | 1700000000000 | start-1              | 1600000000000  | 1       |
      | update | true     | tx-2        | 1700000000001 | start-1              | 1600000000000  | 1       |
    Then the last entry's transaction is tx-2
    And its source_ts_ms is 1700000000001
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-2 @META-3 @O-15
  Scenario Outline: A snapshot row's own transaction has no time
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source sends
      | op     | snapshot | transaction | ts_ms | snapshot transaction | snapshot ts_ms | id: INT |
      | insert | true     | tx-1        | 0     | start-1              | 1600000000000  | 1       |
    Then the last entry's transaction is tx-1
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-2 @META-3 @OP-8
  Scenario Outline: Other changes never take the snapshot's transaction
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source sends
      | op     | snapshot | snapshot transaction | snapshot ts_ms | id: INT |
      | insert | false    | start-1              | 1600000000000  | 1       |
      | update | false    | start-1              | 1600000000000  | 1       |
      | delete | false    | start-1              | 1600000000000  | 1       |
      | delete | true     | start-1              | 1600000000000  | 2       |
    Then the last entry's transaction is (absent)
    And its source_ts_ms is (absent)
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-2 @META-3 @O-20
  Scenario Outline: A delete shows its own transaction or none
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source deletes
      | snapshot | transaction | ts_ms         | snapshot transaction | id: INT |
      | false    | tx-1        | 0             |                      | 1       |
      | true     | tx-2        | 1700000000000 | start-1              | 2       |
    Then the last entry's transaction is <O-20: tx-2 | absent>
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-4 @FLAT-1 @FLAT-4 @O-25
  Scenario Outline: The keys are the key columns, in whatever order they are listed
    Given the setting payloadLayout is <case>
    And the entity "t" with the keys "b", "a"
    When the source sends
      | op     | a: INT | note: STRING | b: STRING |
      | insert | 1      | x            | 2         |
      | delete | 1      | x            | 2         |
    Then the last entry's keys is {"a":1,"b":"2"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @META-4 @FLAT-2 @O-5 @O-12
  Scenario Outline: An entity with no key column has no keys
    Nothing identifies a row of this table, so a consumer cannot tell which row the delete means.

    Given the setting payloadLayout is <layout>
    And the entity "log" with no key
    When the source sends
      | op     | line: STRING |
      | insert | started      |
      | delete | started      |
    Then the last entry's <place> is <keys>
    And the streams match the golden file

    Examples:
      | case | layout | place         | keys              |
      | flat | FLAT   | field "_keys" | (absent)          |
      | json | JSON   | member "keys" | <O-5: null \| {}> |
