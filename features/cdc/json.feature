Feature: The JSON layout
  An entry has one field, which holds one object of ten members.

  @JSON-1 @JSON-2 @CFG-1
  Scenario: All ten members have a value
    This update has a transaction and a before image, so no member is null. The field `payload` holds the whole object as text.

    Given the settings
      | payloadLayout      | JSON |
      | includeBeforeImage | true |
    And the entity "customers" with the key "id"
    And the entity's schema is shop
    When the source updates
      | snapshot | transaction | ts_ms         | id: INT | full_name: STRING | age: INT |
      |          |             |               | 7       | Ada               | null     |
      | true     | 41          | 1700000000000 | 7       | Ada               | 36       |
    Then the last entry's fields are "payload"
    And its member "snapshot" is true
    And its member "source_ts_ms" is 1700000000000
    And its member "transaction" is "41"
    And its member "ts_ms" is <now>
    And the streams match the golden file

  @JSON-2 @JSON-3
  Scenario Outline: A member that has no value is null
    The object always has the same ten members, whatever the operation.

    Given the setting payloadLayout is JSON
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT |
      | <case> | <id>    |
    Then the last entry's member "source_ts_ms" is null
    And its member "transaction" is null
    And its member "after" is <after>
    And its member "before" is null
    And the streams match the golden file

    Examples:
      | case     | id       | after    |
      | insert   | 1        | {"id":1} |
      | delete   | 1        | null     |
      | truncate | (absent) | null     |

  @JSON-1
  Scenario Outline: The field has the name that is set
    Given the settings
      | payloadLayout | JSON   |
      | jsonFieldName | <name> |
    And the entity "t" with the key "id"
    When the source sends
      | op       | id: INT |
      | insert   | 1       |
      | delete   | 1       |
      | truncate |         |
    Then the last entry's fields are <name>
    And the streams match the golden file

    Examples:
      | case                            | name       |
      | a word                          | "Doc"      |
      | several words in another script | "größe 文書" |
      | the name of a column            | "id"       |

  @JSON-4
  Scenario Outline: The metadata prefix and its collisions do not apply
    Given the settings
      | payloadLayout       | JSON     |
      | metadataFieldPrefix | <prefix> |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | _op: INT | _nulls: INT | op: INT | key: INT | meta.op: INT | after: INT | payload: INT |
      | 1       | 2        | 3           | 4       | 5        | 6            | 7          | 8            |
    Then the last entry's fields are "payload"
    And its member "op" is "insert"
    And its member "after.op" is 4
    And the streams match the golden file

    Examples:
      | case        | prefix   |
      | the default | (absent) |
      | a word      | meta.    |
      | empty       | ""       |
