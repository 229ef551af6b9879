Feature: Operations
  Each change gives one entry. Its operation decides which images of the row the entry shows.

  @OP-1 @OP-2 @CFG-1 @FLAT-2 @TRIM-1 @sinkcheck-first
  Scenario: An insert with every default
    With no settings the layout is flat, the stream has the table's name, and nothing is trimmed.

    Given the entity "customers" with the key "id"
    When the source inserts
      | id: INT | full_name: STRING |
      | 7       | Ada               |
    Then the only stream is "customers"
    And the stream "customers" has 1 entry
    And the last entry's fields are "_op", "_snapshot", "_entity", "_key", "_keys", "_ts_ms", "id", "full_name"
    And its op is insert
    And its snapshot is false
    And no XADD carries a trim clause
    And the streams match the golden file

  @OP-2 @JSON-3
  Scenario Outline: An insert never has a before image
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | name: STRING |
      | insert | 1       | plain        |
      | before | 2       | stale        |
      | insert | 2       | fresh        |
    Then the last entry's op is insert
    And its before is (absent)
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-3 @CFG-1 @JSON-3 @FLAT-4
  Scenario Outline: An update has a before image only when asked
    The step gives the old row and then the new one. The entry holds the old row only if `includeBeforeImage` is true.

    Given the settings
      | payloadLayout      | <layout> |
      | includeBeforeImage | <asked>  |
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | name: STRING | city: STRING |
      | 1       | Ada          | London       |
      | 1       | Ada          | Paris        |
    Then the last entry's op is update
    And its before is <before>
    And the streams match the golden file

    Examples:
      | case            | layout | asked    | before                                |
      | flat by default | FLAT   | (absent) | (absent)                              |
      | flat, not asked | FLAT   | false    | (absent)                              |
      | flat, asked     | FLAT   | true     | {"id":1,"name":"Ada","city":"London"} |
      | json by default | JSON   | (absent) | (absent)                              |
      | json, not asked | JSON   | false    | (absent)                              |
      | json, asked     | JSON   | true     | {"id":1,"name":"Ada","city":"London"} |

  @OP-1 @OP-3
  Scenario Outline: An update that changes nothing is appended too
    The sink does not compare the old row with the new one, so a consumer may get an update with no difference.

    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | name: STRING |
      | 1       | Ada          |
      | 1       | Ada          |
    Then the stream "t" has 1 entry
    And its before is {"id":1,"name":"Ada"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-3 @FLAT-4
  Scenario Outline: The two images of an update need not have the same columns
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | dropped: STRING | added: STRING |
      | 1       | old             | (absent)      |
      | 1       | (absent)        | new           |
    Then the last entry's before is {"id":1,"dropped":"old"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-3
  Scenario Outline: An update needs no old row when none is asked for
    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | name: STRING |
      | update | 1       | Ada          |
    Then the last entry's op is update
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-1 @OP-3
  Scenario Outline: An update that changes its key is still one entry
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | name: STRING |
      | 1       | Ada          |
      | 2       | Ada          |
    Then the stream "t" has 1 entry
    And its op is update
    And its before is {"id":1,"name":"Ada"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-4 @JSON-3 @FLAT-4 @CFG-1
  Scenario Outline: A delete has the source's row only as a before image
    The entry names the row by its key. The other columns appear only in the before image, if `includeBeforeImage` is true.

    Given the settings
      | payloadLayout      | <layout> |
      | includeBeforeImage | <asked>  |
    And the entity "t" with the key "id"
    When the source deletes
      | name: STRING | id: INT | age: INT |
      | Ada          | 1       | null     |
    Then the last entry's op is delete
    And its key is t::1
    And its keys is {"id":1}
    And its before is <before>
    And the streams match the golden file

    Examples:
      | case            | layout | asked    | before                           |
      | flat by default | FLAT   | (absent) | (absent)                         |
      | flat, asked     | FLAT   | true     | {"name":"Ada","id":1,"age":null} |
      | json by default | JSON   | (absent) | (absent)                         |
      | json, asked     | JSON   | true     | {"name":"Ada","id":1,"age":null} |

  @OP-4
  Scenario Outline: A delete's before image is what the source sent, not what was written earlier
    Given the setting payloadLayout is <case>
    And the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | name: STRING |
      | 1       | Ada          |
    And the source deletes
      | id: INT |
      | 1       |
    Then the last entry's before is {"id":1}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-4 @JSON-3 @FLAT-4
  Scenario Outline: A delete shows no after image, even when its change carries one
    Given the settings
      | payloadLayout      | <case> |
      | includeBeforeImage | true   |
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | name: STRING |
      | after  | 1       | stray        |
      | delete | 1       | Ada          |
    Then the last entry's before is {"id":1,"name":"Ada"}
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-4 @TRIM-6
  Scenario Outline: No tombstone follows a delete, and earlier entries stay
    A delete is one more entry. It removes nothing from the stream.

    Given the setting payloadLayout is <case>
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | name: STRING |
      | insert | 1       | Ada          |
      | delete | 1       | Ada          |
    Then the stream "t" has 2 entries
    And its op is delete
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-5 @OP-6 @JSON-3 @CFG-1 @TRIM-6
  Scenario Outline: A truncate gives a marker, and the stream keeps its entries
    The marker has no key and no row. It tells a consumer to empty its own copy of the table.

    Given the setting payloadLayout is <layout>
    And the entity "t" with the key "id"
    And the entity's schema is shop
    When the source inserts 1 row
    And the source sends
      | op       | snapshot   |
      | truncate | <snapshot> |
    Then the stream "shop:t" holds the rows 1, truncate
    And its op is truncate
    And its snapshot is <snapshot>
    And its entity is shop.t
    And its key is (absent)
    And the streams match the golden file

    Examples:
      | case                | layout | snapshot |
      | flat                | FLAT   | false    |
      | json                | JSON   | false    |
      | flat, in a snapshot | FLAT   | true     |
      | json, in a snapshot | JSON   | true     |

  @OP-5 @OP-6 @META-2 @META-3 @META-1
  Scenario Outline: A marker shows nothing else that its change carries
    Given the settings
      | payloadLayout      | <layout> |
      | includeBeforeImage | true     |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot   | transaction | ts_ms         | snapshot transaction | snapshot ts_ms | id: INT | age: INT |
      | truncate | <snapshot> |             |               | start-1              | 1600000000000  |         |          |
      | before   |            |             |               |                      |                | 1       | 36       |
      | truncate | <snapshot> | tx-41       | 1700000000000 | start-1              | 1600000000000  | 1       | null     |
    Then the last entry's transaction is (absent)
    And its source_ts_ms is (absent)
    And its key is (absent)
    And its before is (absent)
    And the streams match the golden file

    Examples:
      | case                | layout | snapshot |
      | flat                | FLAT   | false    |
      | json                | JSON   | false    |
      | flat, in a snapshot | FLAT   | true     |
      | json, in a snapshot | JSON   | true     |

  @OP-1 @OP-5
  Scenario Outline: A marker creates its stream, and each truncate gives one
    Given the setting payloadLayout is <case>
    And the setting emitMarkerEvents is true
    And the entity "t" with the key "id"
    When the source truncates
    And the source sends
      | op       | id: INT |
      | truncate |         |
      | truncate |         |
      | insert   | 1       |
    Then the stream "t" holds the rows truncate, truncate, truncate, 1
    And the streams match the golden file

    Examples:
      | case |
      | FLAT |
      | JSON |

  @OP-7
  Scenario Outline: With markers off, a lone truncate succeeds and appends nothing
    With `emitMarkerEvents` false, a consumer cannot see that the table was emptied.

    Given the settings
      | payloadLayout    | <layout> |
      | emitMarkerEvents | false    |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot   |
      | truncate | <snapshot> |
    Then the write succeeds
    And nothing is appended
    When the source inserts 1 row
    Then the stream "t" holds the row 2
    And the streams match the golden file

    Examples:
      | case                | layout | snapshot |
      | flat                | FLAT   | false    |
      | json                | JSON   | false    |
      | flat, in a snapshot | FLAT   | true     |
      | json, in a snapshot | JSON   | true     |

  @OP-7 @DLV-1
  Scenario Outline: With markers off, the changes around a truncate stay
    Given the settings
      | emitMarkerEvents  | false   |
      | pipelineBatchSize | <batch> |
    And the entity "t" with the key "id"
    When the source sends
      | op       | snapshot | id: INT |
      | insert   | true     | 1       |
      | insert   | false    | 2       |
      | truncate | false    |         |
      | truncate | true     |         |
      | delete   | false    | 2       |
      | truncate | false    |         |
    Then the stream "t" holds the rows 1, 2, 2
    And the streams match the golden file

    Examples:
      | case                           | batch    |
      | in one batch                   | (absent) |
      | with a batch of only truncates | 2        |

  @OP-8 @OP-3 @OP-4 @ID-1
  Scenario Outline: A snapshot row keeps its own operation
    Given the settings
      | payloadLayout      | <layout> |
      | includeBeforeImage | true     |
    And the entity "t" with the key "id"
    When the source sends
      | op     | snapshot | id: INT | name: STRING |
      | insert | false    | 1       | Ada          |
      | insert | true     | 2       | Bob          |
      | before |          | 2       | Bob          |
      | update | true     | 2       | Rob          |
      | insert | false    | 3       | Cy           |
      | delete | true     | 2       | Rob          |
    Then the last entry's op is delete
    And its snapshot is true
    And the streams match the golden file

    Examples:
      | case | layout |
      | flat | FLAT   |
      | json | JSON   |

  @OP-1
  Scenario Outline: A change of any operation creates its stream
    Given the entity "t" with the key "id"
    When the source sends
      | op     | id: INT |
      | <case> | 1       |
    Then the stream "t" holds the row 1
    And the streams match the golden file

    Examples:
      | case   |
      | update |
      | delete |
