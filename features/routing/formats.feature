Feature: Formats
  The format decides how a notification is written as a message.

  @FMT-1 @FMT-2 @NOTE-1 @NOTE-3 @SET-1
  Scenario: JSON is the default
    Given the settings
      | type        | queue |
      | destination | out   |
    When the database notifies
      | msg    | set    | userKey | gen | exp        | lut           | durable | bins                       |
      | write  | people | "ada"   | 4   | 4102444800 | 1700000000123 |         | {"name": "Ada", "age": 36} |
      | delete | people |         | 5   |            | 1700000000456 | true    |                            |
    Then message 1 is
      """
      {"msg": "write", "key": ["shop", "people", "+/8AAQEBAQEBAQEBAQEBAQEBAQE=", "ada"],
       "gen": 4, "exp": 4102444800, "lut": 1700000000123,
       "bins": [{"name": "name", "type": "str", "value": "Ada"}, {"name": "age", "type": "int", "value": 36}]}
      """
    And message 2 is
      """
      {"msg": "delete", "key": ["shop", "people", "+/8AAQEBAQEBAQEBAQEBAQEBAQE=", null], "durable": true}
      """
    And the messages match the golden file

  @FMT-3 @NOTE-1 @NOTE-3 @keep-id=flat-json-has-the-bins-at-the-top
  Scenario: Flat JSON has the bins at the top level
    Given the settings
      | type         | queue     |
      | destination  | out       |
      | format       | flat-json |
      | metadata-key | about     |
    When the database notifies
      | msg    | set    | userKey | gen | exp        | lut           | durable | bins                        |
      | write  | people | "ada"   | 4   | 4102444800 | 1700000000123 |         | {"name": "Ada", "gen": "X"} |
      | delete | people | "ada"   | 5   |            | 1700000000456 | true    |                             |
    Then message 1 is
      """
      {"name": "Ada", "gen": "X",
       "about": {"namespace": "shop", "set": "people", "userKey": "ada", "digest": "+/8AAQEBAQEBAQEBAQEBAQEBAQE=",
                 "msg": "write", "gen": 4, "lut": 1700000000123, "exp": 4102444800}}
      """
    And message 2 is
      """
      {"about": {"namespace": "shop", "set": "people", "digest": "+/8AAQEBAQEBAQEBAQEBAQEBAQE=",
                 "msg": "delete", "gen": 5, "lut": 1700000000456, "durable": true}}
      """
    And the messages match the golden file

  @FMT-4 @FMT-5 @NOTE-1 @NOTE-3 @keep-id=messagepack-is-arrays
  Scenario Outline: A MessagePack message consists of arrays
    Given the settings
      | type        | <case>       |
      | destination | out          |
      | format      | message-pack |
    When the database notifies
      | msg    | set    | userKey | gen | exp        | lut           | durable | bins                       |
      | write  | people | "ada"   | 4   | 4102444800 | 1700000000123 |         | {"name": "Ada", "age": 36} |
      | delete | people |         | 5   |            | 1700000000456 | true    |                            |
    Then message 1 is
      """
      [1, 1, [["shop", "people", {"$blob": "+/8AAQEBAQEBAQEBAQEBAQEBAQE="}, "ada"], 4, 4102444800, 1700000000123,
              [["name", 3, 0, "Ada"], ["age", 1, 0, 36]]]]
      """
    And message 2 is
      """
      [1, 2, [["shop", "people", {"$blob": "+/8AAQEBAQEBAQEBAQEBAQEBAQE="}, null], 1]]
      """
    And the messages match the golden file

    Examples:
      | case  |
      | queue |
      | topic |

  Scenario Outline: Every type of bin
    Given the settings
      | type         | queue  |
      | destination  | out    |
      | format       | <case> |
      | metadata-key | <meta> |
    When the database notifies
      | bins                                                                                                |
      | {"blob": {"$blob": "+/8AQQ=="}}                                                                     |
      | {"text": "é \"😀\"\n\u0000", "empty": "", "digits": "7", "no bytes": {"$blob": ""}}                  |
      | {"odd": 9007199254740993, "least": -9223372036854775808, "zero": 0, "small": -1, "byte": 200}       |
      | {"whole": 2.0, "fine": -216237.00000035969, "huge": 1e300}                                          |
      | {"list": [1, "a", 0.1, {"$blob": "AP8="}, [], {"n": [9007199254740993]}], "map": {"z": 1, "a": {}}} |
      | {"place": {"$geojson": {"type": "Point", "coordinates": [1.5, 2]}}}                                 |
    Then message 1 has <blob> at "<pointer>"
    And the messages match the golden file

    @FMT-1 @FMT-6
    Examples:
      | case | meta | pointer | blob                                                  |
      | json |      | /bins/0 | {"name": "blob", "type": "blob", "value": "+/8AQQ=="} |

    @FMT-3 @FMT-6
    Examples:
      | case      | meta     | pointer | blob       |
      | flat-json | metadata | /blob   | "+/8AQQ==" |

    @FMT-5
    Examples:
      | case         | meta | pointer | blob                                  |
      | message-pack |      | /2/4/0  | ["blob", 4, 0, {"$blob": "+/8AQQ=="}] |

  @NOTE-1 @NOTE-3
  Scenario Outline: Keys with and without their optional parts
    Given the settings
      | type         | queue  |
      | destination  | out    |
      | format       | <case> |
      | metadata-key | <meta> |
    When the database notifies
      | msg    | record | set    | userKey               | exp | durable |
      | write  | 1      | people | 9007199254740993      | 0   |         |
      | write  | 2      |        | {"$blob": "+/8AQQ=="} | 0   |         |
      | write  | 3      |        | 0                     | 0   |         |
      | write  | 4      |        |                       | 0   |         |
      | delete | 5      |        |                       |     | false   |
    Then message 1 has 9007199254740993 at "<pointer>"
    And the messages match the golden file

    @FMT-1 @FMT-2
    Examples:
      | case | meta | pointer |
      | json |      | /key/3  |

    @FMT-3
    Examples:
      | case      | meta     | pointer           |
      | flat-json | metadata | /metadata/userKey |

    @FMT-4
    Examples:
      | case         | meta | pointer |
      | message-pack |      | /2/0/3  |

  @FMT-6
  Scenario: A long blob is one line of Base64
    Given the settings
      | type        | queue |
      | destination | out   |
    When the database notifies
      | bins                                                                                                 |
      | {"b": {"$blob": "+//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//+"}} |
    Then message 1 has "+//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//++//+" at "/bins/0/value"

  @FMT-6
  Scenario: A blob is standard Base64 at any depth
    Given the settings
      | type        | queue |
      | destination | out   |
    When the database notifies
      | bins                                       |
      | {"deep": [{"b": [{"$blob": "+/8AQQ=="}]}]} |
    Then message 1 has [{"b": ["+/8AQQ=="]}] at "/bins/0/value"

  @FMT-5 @keep-id=messagepack-holds-what-outgrows-its-short-forms
  Scenario Outline: MessagePack holds values that are too large for its short forms
    Given the settings
      | type        | queue        |
      | destination | out          |
      | format      | message-pack |
    When the database notifies
      | bins           |
      | {"v": <value>} |
    Then message 1 has <value> at "/2/4/0/3"

    Examples:
      | case                 | value |
      | an integer below -32 | [-32, -33, -128, -129] |
      | a text of 32 bytes   | "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx" |
      | a list of 16         | [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] |
      | a map of 16          | {"a": 0, "b": 1, "c": 2, "d": 3, "e": 4, "f": 5, "g": 6, "h": 7, "i": 8, "j": 9, "k": 10, "l": 11, "m": 12, "n": 13, "o": 14, "p": 15} |
      | a blob of 256 bytes  | {"$blob": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=="} |

  @FMT-1 @NOTE-1
  Scenario: A large generation keeps its value
    Given the settings
      | type        | queue |
      | destination | out   |
    When the database notifies
      | gen   |
      | 65535 |
    Then message 1 has 65535 at "/gen"

  @NOTE-3
  Scenario Outline: The key of a delete has no user key
    Given the settings
      | type        | queue  |
      | destination | out    |
      | format      | <case> |
    When the database notifies
      | msg    | userKey |
      | delete | "ada"   |
    Then message 1 has null at "<pointer>"

    Examples:
      | case         | pointer |
      | json         | /key/3  |
      | message-pack | /2/0/3  |

  @FMT-1 @RTO-8
  Scenario: A list bin is not ordered
    Given the settings
      | type        | queue |
      | destination | out   |
    When the database notifies
      | bins               |
      | {"l": [1, [3, 2]]} |
    Then message 1 has {"name": "l", "type": "list", "value": [1, [3, 2]], "ordered": false} at "/bins/0"

  Scenario Outline: GeoJSON inside a list or a map
    Given the settings
      | type        | queue  |
      | destination | out    |
      | format      | <case> |
    When the database notifies
      | bins                                                                                    |
      | {"l": [{"$geojson": {"type": "Point", "coordinates": [1, 2]}}]}                         |
      | {"m": {"text": "{}", "deep": [{"$geojson": {"type": "Point", "coordinates": [1, 2]}}]}} |
      | {"m": {"at": {"$geojson": {"type": "Point", "coordinates": [1, 2]}}}}                   |
    Then message 1 has [<shape>] at "<pointer>"
    And message 2 has {"text": "{}", "deep": [<shape>]} at "<pointer>"
    And message 3 has {"at": <shape>} at "<pointer>"

    @FMT-6
    Examples:
      | case | pointer       | shape                                    |
      | json | /bins/0/value | {"type": "Point", "coordinates": [1, 2]} |

    @FMT-5
    Examples:
      | case         | pointer  | shape                                                      |
      | message-pack | /2/4/0/3 | {"$geojson": "{\"type\":\"Point\",\"coordinates\":[1,2]}"} |
