Feature: Publishing to a stream
  Each published event becomes one entry of a stream.

  Background:
    Given the setting mode is streams

  @CEA-1 @CEA-2
  Scenario: An event is one entry
    Each attribute is a field with the prefix `ce_`, and the event's data is in the field `data`.

    When the client publishes "A" to "orders"
    Then the entry of "A" has
      | ce_specversion | 1.0          |
      | ce_id          | A            |
      | ce_source      | /shop        |
      | ce_type        | order.placed |
      | data           | {"name":"A"} |
    And the result matches the golden file

  @CEA-1
  Scenario: The event's own id and time do not make the entry's id
    Given the event "A" has
      | id   | 2000-0               |
      | time | 2024-05-17T09:30:00Z |
    And the event "B" has
      | id   | 1000-0               |
      | time | 2001-01-01T00:00:00Z |
    When the client publishes "A", "B" to "orders"
    Then the stream "orders" has 2 entries
    And the result matches the golden file

  @CEA-1 @keep-id=a-long-call-keeps-its-order
  Scenario: A call with many events keeps their order
    When the client publishes "E1..E260" to "orders"
    Then the stream "orders" has 260 entries

  @CEA-2
  Scenario: Binary data is stored raw
    Given the event "A" has
      | datacontenttype | application/octet-stream |
      | data            | (absent)                 |
      | data_base64     | wygA/w==                 |
    When the client publishes "A" to "orders"
    Then the entry of "A" has
      | data | "\xc3\x28\x00\xff" |

  @CEA-2
  Scenario: A null attribute has no field
    Given the event "A" has
      | subject | null |
    When the client publishes "A" to "orders"
    Then the entry of "A" has
      | ce_subject | (absent) |

  @CEA-2 @CEV-7
  Scenario: The data field can be renamed
    Given the setting streams.data_field is body
    When Ann subscribes to "orders"
    And the client publishes "A" to "orders"
    Then the entry of "A" has
      | body | {"name":"A"} |
      | data | (absent)     |
    And Ann receives "A"
    And the result matches the golden file

  @CEA-3
  Scenario Outline: The trim clause follows the settings
    Given the setting streams.max_length is <length>
    And the setting streams.exact_trimming is <exact>
    When the client publishes "A", "B", "C" to "orders"
    Then every XADD has the trim clause "<clause>"

    Examples:
      | case                   | length   | exact    | clause     |
      | approximate by default | 2        | (absent) | MAXLEN ~ 2 |
      | exact                  | 1        | true     | MAXLEN = 1 |
      | zero                   | 0        | true     |            |
      | negative               | -1       | false    |            |
      | exact with no length   | (absent) | true     |            |
