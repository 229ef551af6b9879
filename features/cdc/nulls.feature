Feature: Null columns
  A stream's field cannot be null, so the flat layout lists null columns or writes a sentinel.

  @FLAT-5 @CFG-1
  Scenario: A null column is listed
    A field of a stream cannot be null. So `age` has no field, and `_nulls` names it.

    Given the entity "customers" with the key "id"
    When the source inserts
      | id: INT | full_name: STRING | age: INT |
      | 7       | Ada               | null     |
    Then the last entry has no field "age"
    And its field "_nulls" is ["age"]
    And the streams match the golden file

  @FLAT-5
  Scenario: Null columns are listed in the row's order, as JSON
    Given the setting nullValueMode is OMIT_AND_LIST
    And the entity "t" with the key "id"
    When the source inserts
      | z: STRING | id: INT | a: INT | "say \"hi\", \\ é": STRING | m: BOOLEAN |
      | null      | 1       | null   | null                       | null       |
    Then the last entry's field "_nulls" is ["z","a","say \"hi\", \\ é","m"]
    And the streams match the golden file

  @FLAT-5
  Scenario: Each entry lists only its own null columns
    Given the setting includeBeforeImage is true
    And the entity "t" with the key "id"
    When the source sends
      | op     | id: INT | a: INT | b: INT   |
      | insert | 1       | null   | 2        |
      | before | 1       | null   | 2        |
      | update | 1       | 1      | null     |
      | insert | 2       | 1      | (absent) |
      | before | 1       | 1      | null     |
      | update | 1       | 1      | 2        |
    Then the last entry has no field "_nulls"
    And the streams match the golden file

  @FLAT-5 @FLAT-6 @JSON-4 @VAL-1 @keep-id=what-is-empty-zero-or-spelt-like-null-is-not-null
  Scenario Outline: Empty values, zero and the text null are not null
    Given the settings
      | payloadLayout      | <layout> |
      | nullValueMode      | <mode>   |
      | nullSentinel       | ~        |
      | includeBeforeImage | true     |
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | empty: STRING | blank: STRING | word: STRING | upper: STRING | tilde: STRING | zero: INT | real: DOUBLE | decimal: BIG_DECIMAL | no: BOOLEAN | bytes: BYTE_ARRAY | list: ARRAY | map: MAP | other: OTHER | gone: STRING |
      | 0       | ""            | " "           | "null"       | NULL          | ~             | 0         | 0.0          | 0                    | false       | ""                | []          | {}       | ""           | null         |
      | 0       | ""            | " "           | "null"       | NULL          | ~             | 0         | 0.0          | 0                    | false       | ""                | []          | {}       | ""           | null         |
    Then the last entry's <place> is <value>
    And its key is t::0
    And the streams match the golden file

    Examples:
      | case     | layout | mode          | place                | value    |
      | listed   | FLAT   | OMIT_AND_LIST | field "_nulls"       | ["gone"] |
      | sentinel | FLAT   | SENTINEL      | field "empty"        | ""       |
      | json     | JSON   | OMIT_AND_LIST | member "after.empty" | ""       |

  @FLAT-5 @FLAT-6 @JSON-4
  Scenario Outline: A null of any type is null
    Given the settings
      | payloadLayout      | <layout> |
      | nullValueMode      | <mode>   |
      | nullSentinel       | ~        |
      | includeBeforeImage | true     |
    And the entity "t" with the key "id"
    When the source updates
      | id: INT | a: STRING | b: BOOLEAN | c: BYTE | d: SHORT | e: INT | f: LONG | g: BIG_INTEGER | h: FLOAT | i: DOUBLE | j: BIG_DECIMAL | k: BYTE_ARRAY | l: LOCAL_DATE | m: LOCAL_TIME | n: LOCAL_DATE_TIME | o: OFFSET_TIME | p: OFFSET_DATE_TIME | q: ARRAY | r: MAP | s: OTHER |
      | 1       | null      | null       | null    | null     | null   | null    | null           | null     | null      | null           | null          | null          | null          | null               | null           | null                | null     | null   | null     |
      | 1       | null      | null       | null    | null     | null   | null    | null           | null     | null      | null           | null          | null          | null          | null               | null           | null                | null     | null   | null     |
    Then the last entry's <place> is <value>
    And the streams match the golden file

    Examples:
      | case     | layout | mode          | place            | value    |
      | listed   | FLAT   | OMIT_AND_LIST | field "q"        | (absent) |
      | sentinel | FLAT   | SENTINEL      | field "q"        | ~        |
      | json     | JSON   | OMIT_AND_LIST | member "after.q" | null     |

  @FLAT-6 @CFG-4 @FLAT-1
  Scenario Outline: A null column holds the sentinel, in its place
    With `nullValueMode` `SENTINEL`, a null is written as the text of `nullSentinel`, and the entry has no `_nulls`.

    Given the settings
      | nullValueMode | SENTINEL   |
      | nullSentinel  | <sentinel> |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | age: INT | name: STRING |
      | 1       | null     | Ada          |
    Then the last entry's field "age" is <sentinel>
    And it has no field "_nulls"
    And the streams match the golden file

    Examples:
      | case                  | sentinel |
      | a backslash           | "\\N"    |
      | one space             | " "      |
      | padded, in mixed case | " Nil "  |
      | another script        | ∅        |

  @FLAT-6 @CFG-1 @O-1
  Scenario: The default sentinel
    Sinks may differ in the default text. Set `nullSentinel` if a consumer depends on it.

    Given the setting nullValueMode is SENTINEL
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | age: INT |
      | 1       | null     |
    Then the last entry's field "age" is <O-1: __NULL__ | NULL>
    And the streams match the golden file

  @FLAT-5 @CFG-4
  Scenario Outline: The sentinel has no effect unless it is selected
    Given the setting nullSentinel is <sentinel>
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | age: INT |
      | 1       | null     |
    Then the last entry has no field "age"
    And its field "_nulls" is ["age"]
    And the streams match the golden file

    Examples:
      | case  | sentinel |
      | set   | ~        |
      | empty | ""       |

  @FLAT-7 @FLAT-4 @FLAT-5 @FLAT-6 @ID-4 @META-4
  Scenario Outline: A null in the keys or the before image is JSON null in both modes
    Given the settings
      | nullValueMode      | <mode> |
      | nullSentinel       | ~      |
      | includeBeforeImage | true   |
    And the entity "t" with the keys "id", "part"
    When the source sends
      | op     | id: INT | part: STRING | age: INT |
      | before | 1       | null         | null     |
      | update | 1       | null         | null     |
      | delete | 1       | null         | null     |
    Then the last entry's keys is {"id":1,"part":null}
    And its before is {"id":1,"part":null,"age":null}
    And its field "part" is <part>
    And its field "_nulls" is <nulls>
    And it has no field "age"
    And the streams match the golden file

    Examples:
      | case     | mode          | part     | nulls    |
      | listed   | OMIT_AND_LIST | (absent) | ["part"] |
      | sentinel | SENTINEL      | ~        | (absent) |

  @FLAT-5 @FLAT-6 @VAL-10
  Scenario Outline: A null inside an array or a map is JSON null in both modes
    Given the settings
      | nullValueMode | <mode> |
      | nullSentinel  | ~      |
    And the entity "t" with the key "id"
    When the source inserts
      | id: INT | list: ARRAY                             | map: MAP                                  |
      | 1       | [INT null, INT 1, ARRAY null, MAP null] | {a: STRING null, b: {c: BYTE_ARRAY null}} |
    Then the last entry's field "list" is [null,1,null,null]
    And its field "map" is {"a":null,"b":{"c":null}}
    And it has no field "_nulls"
    And the streams match the golden file

    Examples:
      | case     | mode          |
      | listed   | OMIT_AND_LIST |
      | sentinel | SENTINEL      |

  @JSON-4 @META-4 @JSON-2
  Scenario Outline: The null mode does not apply to the JSON layout
    Given the settings
      | payloadLayout      | JSON   |
      | nullValueMode      | <mode> |
      | nullSentinel       | ~      |
      | includeBeforeImage | true   |
    And the entity "t" with the keys "id", "part"
    When the source updates
      | id: INT | part: STRING | age: INT | list: ARRAY     |
      | 1       | null         | null     | [INT null]      |
      | 1       | null         | null     | [{a: INT null}] |
    Then the last entry's member "after" is {"id":1,"part":null,"age":null,"list":[{"a":null}]}
    And its keys is {"id":1,"part":null}
    And the streams match the golden file

    Examples:
      | case     | mode          |
      | listed   | OMIT_AND_LIST |
      | sentinel | SENTINEL      |

  @FLAT-5 @VAL-1
  Scenario: Text that equals the default sentinel is not null
    Given the entity "t" with the key "id"
    When the source inserts
      | id: INT | word: STRING |
      | 1       | __NULL__     |
    Then the last entry's field "word" is __NULL__
    And it has no field "_nulls"
    And the streams match the golden file
