Feature: Names
  A name is used exactly as it is given, whatever it looks like.

  @CES-5 @CEP-2
  Scenario Outline: The name of a channel
    When Ann subscribes to <name>, "refunds"
    And the client publishes "A" to <name>
    And the client publishes "B" to "refunds"
    Then Ann receives "A", "B"

    Examples:
      | case                     | name                            |
      | spaces at both ends      | " shop eu "                     |
      | upper case               | "Shop-EU"                       |
      | other scripts            | "Zoë/注文😀"                       |
      | separators               | "a\u002cb;c:d=e\|f"             |
      | quotes and escapes       | "'a' \"b\" \\n %s %41 ${c} {0}" |
      | control characters       | "a\r\nb\tc\u0000"               |
      | a number                 | "007"                           |
      | a member of every object | "__proto__"                     |
      | a word of Redis          | "subscribe"                     |
      | 260 characters           | "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn" |

  @CES-5 @CEG-10 @CET-1
  Scenario Outline: The name of a stream, a group, a consumer and the data field
    Given the setting mode is streams
    And the setting streams.data_field is <name>
    And the stream <name> holds "A"
    And the consumer <name> of <name> has read 1 entry of <name>
    When Ann subscribes to <name> with group=<name>, consumer=<name>, delivery=at-least-once
    Then Ann gets back "A"
    When the client publishes "B" to <name>
    Then Ann receives "B"
    When Ann acknowledges "A"
    Then the group <name> has "B" pending
    When Bob subscribes to <name> with resume=A
    Then Bob receives "B"

    Examples:
      | case                     | name                            |
      | spaces at both ends      | " shop eu "                     |
      | upper case               | "Shop-EU"                       |
      | other scripts            | "Zoë/注文😀"                       |
      | separators               | "a\u002cb;c:d=e\|f"             |
      | quotes and escapes       | "'a' \"b\" \\n %s %41 ${c} {0}" |
      | control characters       | "a\r\nb\tc\u0000"               |
      | a number                 | "007"                           |
      | a member of every object | "__proto__"                     |
      | a word of Redis          | "STREAMS"                       |
      | a special id             | ">"                             |
      | glob characters          | "shop[1]*?"                     |
      | 260 characters           | "nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnn" |

  @CES-5
  Scenario Outline: Names that are nearly the same are different names
    Given the setting mode is <case>
    When Ann subscribes to "café", "CAFÉ", "cafe\u0301", "café ", "7", "07"
    Then Ann receives a new event from each of "café", "CAFÉ", "cafe\u0301", "café ", "7", "07"

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CES-5 @CEG-11 @keep-id=a-group-and-a-consumer-are-not-told-apart-by-joining-their-names
  Scenario: Group a:b with consumer c is different from group a with consumer b:c
    Given the setting mode is streams
    When Ann subscribes to "orders" with group=a:b, consumer=c, delivery=at-most-once
    And Bob subscribes to "orders" with group=a, consumer=b:c, delivery=at-most-once
    And another producer adds "A" to "orders"
    Then Ann receives "A"
    And Bob receives "A"

  @CES-5 @CEL-1 @since-7.0
  Scenario: The lag is that of the group with exactly this name
    Given the setting mode is streams
    And the stream "Zoë 😀" holds "A", "B", "C"
    And the consumer "till-1" of "CAFÉ" has read 3 entries of "Zoë 😀"
    And the consumer "till-1" of "a café" has read 2 entries of "Zoë 😀"
    And the consumer "till-1" of "café" has read 1 entry of "Zoë 😀"
    And the consumer "till-1" of "café 2" has read 2 entries of "Zoë 😀"
    When the client asks for the lag of "café" in "Zoë 😀"
    Then the lag is
      | stream | lag | pending | consumers | last_delivered_id |
      | Zoë 😀 | 2   | 1       | 1         | 1000-0            |

  @CES-5 @CEP-3
  Scenario: A pattern means what it means to Redis
    When Ann subscribes to "(é)+.[^a]/\\**"
    And the client publishes "A" to "(é)+.a/*"
    And the client publishes "B" to "(é)+.b/*/x\ny"
    Then Ann receives "B"

  @CEV-7 @CEV-2 @CEA-2
  Scenario Outline: The names of attributes
    Given the setting mode is <case>
    And the event "A" has
      | 0              | a |
      | 007            | b |
      | 1e3            | c |
      | constructor    | d |
      | null           | e |
      | ce             | f |
      | cece           | g |
      | database64     | h |
      | redistribution | i |
      | stream         | j |
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then Ann receives "A"

    Examples:
      | case    |
      | pubsub  |
      | streams |

  @CEF-1
  Scenario: The names of another producer's fields
    Given the setting mode is streams
    When Ann subscribes to "orders"
    And another producer adds the entry "A" to "orders"
      | ""          | a |
      | __proto__   | b |
      | 007         | c |
      | 7           | d |
      | Data        | e |
      | " data"     | f |
      | data_base64 | g |
      | a.b         | h |
      | "a\r\n"     | i |
    Then Ann receives "A"
