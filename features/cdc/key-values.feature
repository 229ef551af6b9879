Feature: Values as keys
  A key column is typed as in the JSON layout, and a flat delete writes it like any column.

  @META-4 @FLAT-7 @FLAT-4 @O-11
  Scenario Outline: A key of each type in the flat layout
    Given the settings
      | binaryEncoding     | <encoding> |
      | includeBeforeImage | true       |
    And the entity "t" with the key "k"
    When the source sends
      | op     | k: <type> |
      | insert | <value>   |
      | delete | <value>   |
    Then the last entry's keys is {"k":<json>}
    And its before is {"k":<json>}
    And its field "k" is <flat>
    And the streams match the golden file

    @VAL-1
    Examples:
      | case                  | type   | encoding | value      | flat       | json       |
      | text                  | STRING | (absent) | " \"7\"\n" | " \"7\"\n" | " \"7\"\n" |
      | text like a number    | STRING | (absent) | "42"       | 42         | "42"       |
      | text with a backslash | STRING | (absent) | "é\\"      | "é\\"      | "é\\"      |

    @VAL-2
    Examples:
      | case    | type    | encoding | value | flat  | json  |
      | boolean | BOOLEAN | (absent) | false | false | false |

    @VAL-3
    Examples:
      | case | type | encoding | value            | flat             | json             |
      | long | LONG | (absent) | 9007199254740993 | 9007199254740993 | 9007199254740993 |

    @VAL-4
    Examples:
      | case   | type   | encoding | value               | flat               | json               |
      | float  | FLOAT  | (absent) | 0.1                 | 0.1                | 0.1                |
      | double | DOUBLE | (absent) | -216237.00000035969 | -216237.0000003597 | -216237.0000003597 |

    @VAL-5
    Examples:
      | case         | type   | encoding | value | flat | json  |
      | not a number | DOUBLE | (absent) | NaN   | NaN  | "NaN" |

    @VAL-6
    Examples:
      | case    | type        | encoding | value   | flat | json   |
      | decimal | BIG_DECIMAL | (absent) | 7000.00 | 7000 | "7000" |

    @VAL-7
    Examples:
      | case        | type        | encoding | value | flat | json |
      | big integer | BIG_INTEGER | (absent) | 7     | 7    | "7"  |

    @VAL-8
    Examples:
      | case   | type       | encoding | value    | flat     | json       |
      | hex    | BYTE_ARRAY | (absent) | wygA/w== | c32800ff | "c32800ff" |
      | base64 | BYTE_ARRAY | BASE64   | wygA/w== | wygA/w== | "wygA/w==" |

    @VAL-9
    Examples:
      | case       | type             | encoding | value                         | flat                          | json                            |
      | date       | LOCAL_DATE       | (absent) | 0001-01-01                    | 0001-01-01                    | "0001-01-01"                    |
      | local time | LOCAL_DATE_TIME  | (absent) | 2016-10-15T02:15:15.000000001 | 2016-10-15T02:15:15.000000001 | "2016-10-15T02:15:15.000000001" |
      | instant    | OFFSET_DATE_TIME | (absent) | 2016-10-15T02:15:15-03:30     | 2016-10-15T02:15:15-03:30     | "2016-10-15T02:15:15-03:30"     |

    @VAL-10
    Examples:
      | case  | type  | encoding | value                     | flat         | json         |
      | array | ARRAY | (absent) | [INT 1, BIG_DECIMAL 2.50] | [1,"2.5"]    | [1,"2.5"]    |
      | map   | MAP   | BASE64   | {a: BYTE_ARRAY /w==}      | {"a":"/w=="} | {"a":"/w=="} |

    @VAL-11
    Examples:
      | case  | type  | encoding | value | flat | json |
      | other | OTHER | (absent) | 42    | 42   | "42" |

  @META-4 @JSON-3 @O-11
  Scenario Outline: A key of each type in the JSON layout
    Given the settings
      | payloadLayout      | JSON       |
      | binaryEncoding     | <encoding> |
      | includeBeforeImage | true       |
    And the entity "t" with the key "k"
    When the source sends
      | op     | k: <type> |
      | insert | <value>   |
      | delete | <value>   |
    Then the last entry's member "keys" is {"k":<json>}
    And its member "before" is {"k":<json>}
    And the streams match the golden file

    @VAL-1
    Examples:
      | case                  | type   | encoding | value      | json       |
      | text                  | STRING | (absent) | " \"7\"\n" | " \"7\"\n" |
      | text like a number    | STRING | (absent) | "42"       | "42"       |
      | text with a backslash | STRING | (absent) | "é\\"      | "é\\"      |

    @VAL-2
    Examples:
      | case    | type    | encoding | value | json  |
      | boolean | BOOLEAN | (absent) | false | false |

    @VAL-3
    Examples:
      | case | type | encoding | value            | json             |
      | long | LONG | (absent) | 9007199254740993 | 9007199254740993 |

    @VAL-4
    Examples:
      | case   | type   | encoding | value               | json               |
      | float  | FLOAT  | (absent) | 0.1                 | 0.1                |
      | double | DOUBLE | (absent) | -216237.00000035969 | -216237.0000003597 |

    @VAL-5
    Examples:
      | case         | type   | encoding | value | json  |
      | not a number | DOUBLE | (absent) | NaN   | "NaN" |

    @VAL-6
    Examples:
      | case    | type        | encoding | value   | json   |
      | decimal | BIG_DECIMAL | (absent) | 7000.00 | "7000" |

    @VAL-7
    Examples:
      | case        | type        | encoding | value | json |
      | big integer | BIG_INTEGER | (absent) | 7     | "7"  |

    @VAL-8
    Examples:
      | case   | type       | encoding | value    | json       |
      | hex    | BYTE_ARRAY | (absent) | wygA/w== | "c32800ff" |
      | base64 | BYTE_ARRAY | BASE64   | wygA/w== | "wygA/w==" |

    @VAL-9
    Examples:
      | case       | type             | encoding | value                         | json                            |
      | date       | LOCAL_DATE       | (absent) | 0001-01-01                    | "0001-01-01"                    |
      | local time | LOCAL_DATE_TIME  | (absent) | 2016-10-15T02:15:15.000000001 | "2016-10-15T02:15:15.000000001" |
      | instant    | OFFSET_DATE_TIME | (absent) | 2016-10-15T02:15:15-03:30     | "2016-10-15T02:15:15-03:30"     |

    @VAL-10
    Examples:
      | case  | type  | encoding | value                     | json         |
      | array | ARRAY | (absent) | [INT 1, BIG_DECIMAL 2.50] | [1,"2.5"]    |
      | map   | MAP   | BASE64   | {a: BYTE_ARRAY /w==}      | {"a":"/w=="} |

    @VAL-11
    Examples:
      | case  | type  | encoding | value | json |
      | other | OTHER | (absent) | 42    | "42" |
