Feature: Formats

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

  @FMT-3 @NOTE-1 @NOTE-3
  Scenario: Flat JSON has the bins at the top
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
      {"about": {"namespace": "shop", "set": "people", "userKey": "ada", "digest": "+/8AAQEBAQEBAQEBAQEBAQEBAQE=",
                 "msg": "delete", "gen": 5, "lut": 1700000000456, "durable": true}}
      """
    And the messages match the golden file

  @FMT-4 @FMT-5 @NOTE-1 @NOTE-3
  Scenario Outline: MessagePack is arrays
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
