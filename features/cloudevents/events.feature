Feature: Valid and invalid events
  A valid event keeps its attributes and its data on the way from publisher to subscriber.

  @CEV-5
  Scenario Outline: An invalid event is refused, and the error names the attribute
    Given the setting mode is <mode>
    And the event "A" has
      | <attribute> | <value> |
    When the client tries to publish "A" to "orders"
    Then "A" is not published
    And the error names "<attribute>"

    @CEV-1
    Examples:
      | case                  | mode    | attribute   | value    |
      | no specversion        | streams | specversion | (absent) |
      | no id                 | streams | id          | (absent) |
      | no source             | streams | source      | (absent) |
      | no type               | streams | type        | (absent) |
      | empty specversion     | streams | specversion | ""       |
      | empty id              | streams | id          | ""       |
      | empty source          | streams | source      | ""       |
      | empty type            | streams | type        | ""       |
      | null type             | streams | type        | null     |
      | numeric id            | streams | id          | 7        |
      | another specversion   | streams | specversion | "2.0"    |
      | no source, in pub/sub | pubsub  | source      | (absent) |

    @CEV-2
    Examples:
      | case                   | mode    | attribute | value |
      | upper case             | streams | traceId   | x     |
      | underscore             | streams | trace_id  | x     |
      | hyphen                 | streams | trace-id  | x     |
      | another script         | streams | größe     | x     |
      | upper case, in pub/sub | pubsub  | Tenant    | x     |

    @CEO-23 @strict
    Examples:
      | case                  | mode    | attribute | value                        |
      | a date alone          | streams | time      | 2024-05-17                   |
      | no offset             | streams | time      | 2024-05-17T09:30:00          |
      | no seconds            | streams | time      | 2024-05-17T09:30Z            |
      | no such day           | streams | time      | 2023-02-29T09:30:00Z         |
      | no such hour          | streams | time      | 2024-05-17T25:30:00Z         |
      | no leap day in 2100   | streams | time      | 2100-02-29T09:30:00Z         |
      | no such offset        | streams | time      | 2024-05-17T09:30:00+26:00    |
      | text after the time   | streams | time      | 2024-05-17T09:30:00Z[Europe] |
      | a line break after it | streams | time      | "2024-05-17T09:30:00Z\n"     |
      | epoch milliseconds    | streams | time      | 1715938200000                |
      | bad time, in pub/sub  | pubsub  | time      | yesterday                    |

    @CEO-23 @strict
    Examples:
      | case                            | mode    | attribute       | value        |
      | an integer above 32 bits        | streams | count           | 2147483648   |
      | an integer below 32 bits        | streams | count           | -2147483649  |
      | a fraction                      | streams | ratio           | 0.5          |
      | a line break                    | streams | subject         | "a\nb"       |
      | a control character above ASCII | streams | note            | "a\u0085"    |
      | a noncharacter                  | streams | type            | "a\uffff"    |
      | an empty subject                | streams | subject         | ""           |
      | a space in the source           | streams | source          | my shop      |
      | half an escape in the source    | streams | source          | /shop/100%   |
      | a relative schema               | streams | dataschema      | /order/2     |
      | no media type                   | streams | datacontenttype | json         |
      | a tab, in pub/sub               | pubsub  | subject         | "a\tb"       |

  @CEV-2 @CEV-5 @keep-id=a-name-does-not-end-in-a-line-break
  Scenario: An attribute name that ends in a line break is refused
    Given the event "A" has
      | "tenant\n" | x |
    When the client tries to publish "A" to "orders"
    Then "A" is not published
    And the error names "tenant"

  @CEV-3
  Scenario Outline: Any RFC 3339 time is accepted
    Given the setting mode is streams
    And the event "A" has
      | time | <time> |
    When the client tries to publish "A" to "orders"
    Then "A" is published

    Examples:
      | case                     | time                      |
      | west of UTC, before 1970 | 1969-12-31T23:59:59-08:00 |
      | one fraction digit       | 2024-05-17T09:30:00.5Z    |
      | lower case               | 2024-05-17t09:30:00z      |

  @CEV-3 @CEF-1
  Scenario: A time that the client makes up is RFC 3339
    Given the setting mode is streams
    When Ann subscribes to "orders"
    And another producer adds the entry "A@1700000000123-0" to "orders"
      | user | 42 |
    Then Ann receives "A"

  @CEV-4 @CEV-5
  Scenario Outline: Data that cannot be read is refused
    Given the setting mode is <mode>
    And the event "A" has
      | data        | <data>   |
      | data_base64 | <base64> |
    When the client tries to publish "A" to "orders"
    Then "A" is not published
    And the error names "data_base64", "data"

    Examples:
      | case                     | mode    | data     | base64    |
      | both kinds               | streams | [7]      | wygA/w==  |
      | both kinds, in pub/sub   | pubsub  | [7]      | wygA/w==  |
      | Base64 beside empty data | streams | ""       | wygA/w==  |
      | not Base64               | streams | (absent) | wy*gA/w!  |
      | a stray character        | streams | (absent) | wy*gA/w== |

  @CEV-5 @CEV-6
  Scenario Outline: An invalid event among valid ones gets its own result
    Given the setting mode is <case>
    And the event "B" has
      | type | (absent) |
    When the client tries to publish "A", "B", "C" to "orders"
    Then "B" is not published
    And the error names "type"

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEV-5 @strict @keep-id=an-invalid-event-fails-alone
  Scenario: An invalid event does not fail the other events of its call
    Given the setting mode is streams
    And the event "B" has
      | type | (absent) |
    When the client tries to publish "A", "B", "C" to "orders"
    Then "A", "C" are published
    And "B" is not published

  @CEV-6 @keep-id=a-key-of-another-type-fails-the-publish-and-not-the-next
  Scenario: Publishing to a key of the wrong type fails, and the next call works
    Given the setting mode is streams
    And the key "orders" holds a string
    When the client tries to publish "A", "B" to "orders"
    Then "A", "B" are not published
    When the client publishes "C" to "refunds"
    Then the stream "refunds" has 1 entry

  @CEV-6 @keep-id=an-error-reply-in-the-middle-of-a-call-shifts-no-result
  Scenario Outline: After an error reply in the middle of a call, each event still gets its own result
    Given the setting mode is <case>
    And Redis refuses <command> number 2 with "OOM command not allowed when used memory > 'maxmemory'."
    When the client tries to publish "A", "B", "C" to "orders"
    And the client tries to publish "D", "E" to "orders"
    Then "D", "E" are published

    Examples:
      | case    | command |
      | pubsub  | PUBLISH |
      | streams | XADD    |

  @CEV-6 @keep-id=an-event-that-never-reached-redis-is-no-success
  Scenario Outline: An event that never reached Redis is reported as failed
    Given the setting mode is <case>
    And the connection is cut before the next <command>
    When the client tries to publish "A" to "orders"
    Then "A" is published or reported as failed

    Examples:
      | case    | command |
      | pubsub  | PUBLISH |
      | streams | XADD    |

  @CEV-6 @strict
  Scenario: A connection that died while idle loses no event
    Given the setting mode is streams
    When the client publishes "A" to "orders"
    And every connection is cut
    And the client publishes "B" to "orders"
    Then the stream "orders" has 2 entries

  @CEV-7 @CEA-2
  Scenario Outline: Every attribute comes back
    Given the setting mode is <case>
    And the event "A" has
      | source                       | https://shop.example/eu?till=3      |
      | subject                      | " Zoë, 注文 \"7\" "                   |
      | time                         | 2024-02-29T23:59:59.123456789+05:45 |
      | dataschema                   | urn:shop:order:2                    |
      | 2fa                          | true                                |
      | gift                         | false                               |
      | priority                     | 0                                   |
      | till                         | "007"                               |
      | note                         | ""                                  |
      | datacenter                   | north                               |
      | centre                       | ce_north                            |
      | anameofmorethantwentyletters | -2147483648                         |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"
    And the result matches the golden file

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEV-7 @CEA-2
  Scenario Outline: Data comes back as it went in
    Given the setting mode is <mode>
    And the event "A" has
      | datacontenttype | <type>   |
      | data            | (absent) |
    And the event "A" has
      | <member> | <value> |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"
    And the result matches the golden file

    Examples:
      | case                          | mode    | type                               | member      | value                                  |
      | nested JSON                   | streams | application/json                   | data        | {"z":[1,null,{"é":"\u0000😀"}],"a":0.1} |
      | a long integer                | streams | application/json                   | data        | {"id":9007199254740993}                |
      | a JSON string                 | streams | application/json                   | data        | "{\"a\":1}"                            |
      | JSON false                    | streams | application/json                   | data        | false                                  |
      | an empty JSON object          | streams | application/json                   | data        | {}                                     |
      | a JSON suffix and parameter   | streams | application/ld+JSON; charset=utf-8 | data        | "seven"                                |
      | a space before the parameter  | streams | application/json ; charset=utf-8   | data        | "seven"                                |
      | JSON of another family        | streams | model/gltf+json                    | data        | "seven"                                |
      | a type that only starts so    | streams | application/json-seq               | data        | "\u001e\"seven\"\n"                    |
      | JSON with no content type     | streams | (absent)                           | data        | [7]                                    |
      | a string with no content type | streams | (absent)                           | data        | "seven"                                |
      | text                          | streams | text/plain                         | data        | " Zoë\r\n"                             |
      | text that looks like JSON     | streams | text/plain                         | data        | "{ \"a\": 1.50 }"                      |
      | bytes                         | streams | application/octet-stream           | data_base64 | wygA/w==                               |
      | bytes that look like JSON     | streams | application/octet-stream           | data_base64 | IDEuNTAg                               |
      | bytes with no content type    | streams | (absent)                           | data_base64 | wygA/w==                               |
      | text that is not UTF-8        | streams | text/plain; charset=iso-8859-1     | data_base64 | Wm/r                                   |
      | bytes of a number, untyped    | streams | (absent)                           | data_base64 | MTIz                                   |
      | no data                       | streams | (absent)                           | subject     | ping                                   |
      | a long integer, in pub/sub    | pubsub  | application/json                   | data        | {"id":9007199254740993}                |
      | text, in pub/sub              | pubsub  | text/plain                         | data        | " Zoë\r\n"                             |
      | bytes, in pub/sub             | pubsub  | application/octet-stream           | data_base64 | wygA/w==                               |

    @CEO-26 @strict
    Examples:
      | case                     | mode    | type             | member      | value    |
      | JSON that does not parse | streams | application/json | data_base64 | eyJhIjo= |

  @CEV-7 @CEO-26 @strict @keep-id=bytes-with-no-content-type-are-not-taken-for-json
  Scenario Outline: Bytes with no content type are not treated as JSON
    Given the setting mode is <case>
    And the event "A" has
      | data        | (absent) |
      | data_base64 | MTIz     |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"
    And "A" came with
      | data_base64     | MTIz     |
      | datacontenttype | (absent) |

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEV-7
  Scenario Outline: A value at the edge of what CloudEvents allows comes back
    Given the setting mode is streams
    And the event "A" has
      | <attribute> | <value> |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case                             | attribute | value                  |
      | the highest integer              | count     | 2147483647             |
      | neighbours of control characters | subject   | " ~\u00a0😀"           |
      | a source with no scheme or slash | source    | 1-555-123-4567         |
      | a source with escapes            | source    | /shop/caf%C3%A9%20nord |

  @CEV-7 @CEG-7 @CEO-21 @keep-id=a-forwarded-event-is-delivered-whatever-its-last-delivery-added
  Scenario: An event that has attributes from an earlier delivery is delivered
    Given the setting mode is streams
    And the event "A" has
      | redisredelivered | true    |
      | redisstream      | refunds |
    When Ann subscribes to "orders" with group=billing, delivery=at-most-once
    And the client publishes "A" to "orders"
    Then Ann receives "A"
