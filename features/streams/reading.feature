Feature: Reading
  Reading removes nothing. XRANGE looks at a span of ids, and XREAD at whatever came after one.

  @XREAD-1
  Scenario Outline: A range includes both of its ends
    Given the stream "s" with the entries 1 2 4 5
    Then `<command>` gives <entries>

    Examples:
      | case                    | command                 | entries       |
      | everything              | XRANGE s - +            | [#1 #2 #4 #5] |
      | between two entries     | XRANGE s 2-0 4-0        | [#2 #4]       |
      | one entry               | XRANGE s 2-0 2-0        | [#2]          |
      | ids that are not there  | XRANGE s 3-0 9-0        | [#4 #5]       |
      | ends the wrong way      | XRANGE s + -            | []            |
      | the oldest two          | XRANGE s - + COUNT 2    | [#1 #2]       |
      | backwards               | XREVRANGE s + -         | [#5 #4 #2 #1] |
      | backwards between two   | XREVRANGE s 4-0 2-0     | [#4 #2]       |
      | backwards the wrong way | XREVRANGE s - +         | []            |
      | the newest two          | XREVRANGE s + - COUNT 2 | [#5 #4]       |

  @XREAD-2 @keep-id=a-bound-may-leave-out-its-sequence-or-itself
  Scenario Outline: A bound may omit its sequence, or be exclusive
    Given the stream "s" with the entries 1-0 1-1 2-0 2-7 3-0
    Then `<command>` gives <entries>

    Examples:
      | case                             | command               | entries               |
      | a whole millisecond              | XRANGE s 2 2          | [#2-0 #2-7]           |
      | a whole millisecond backwards    | XREVRANGE s 2 2       | [#2-7 #2-0]           |
      | after an id                      | XRANGE s (1-1 +       | [#2-0 #2-7 #3-0]      |
      | before an id                     | XRANGE s - (2-0       | [#1-0 #1-1]           |
      | between two ids backwards        | XREVRANGE s (3-0 (1-0 | [#2-7 #2-0 #1-1]      |
      | after the start of a millisecond | XRANGE s (2 +         | [#2-7 #3-0]           |
      | before the end of a millisecond  | XRANGE s - (2         | [#1-0 #1-1 #2-0 #2-7] |

  @XREAD-2 @keep-id=a-bound-that-makes-no-sense-is-refused
  Scenario Outline: An invalid bound is refused
    Given the stream "s" with the entries 1
    Then `XRANGE s <bounds>` fails with ERR <words>

    Examples:
      | case              | bounds                                       | words             |
      | a word            | soon +                                       | Invalid stream ID |
      | an open minus     | (- +                                         | Invalid stream ID |
      | before the lowest | - (0-0                                       | invalid end ID    |
      | after the highest | (18446744073709551615-18446744073709551615 + | invalid start ID  |

  @XREAD-3 @keep-id=the-length-counts-what-is-there
  Scenario: The length does not count deleted entries
    Given the stream "s" with the entries 1 to 3
    Then `XLEN s` gives 3
    When `XDEL s 2` is sent
    Then `XLEN s` gives 2

  @XREAD-3
  Scenario: A missing key reads as empty
    Then `XLEN s` gives 0
    And `XRANGE s - +` gives []
    And `XREVRANGE s + -` gives []
    And `XREAD STREAMS s 0` gives nil
    And `EXISTS s` gives 0

  @XREAD-3
  Scenario: A key of another type cannot be read
    When `SET s text` is sent
    Then `XLEN s` fails with WRONGTYPE wrong kind of value
    And `XRANGE s - +` fails with WRONGTYPE wrong kind of value
    And `XREAD STREAMS s 0` fails with WRONGTYPE wrong kind of value

  @XREAD-4
  Scenario: XREAD gives what comes after an id
    Given the stream "s" with the entries 1-0 1-1 2-0
    Then `XREAD STREAMS s 0` gives [[s [#1-0 #1-1 #2-0]]]
    And `XREAD STREAMS s 1-1` gives [[s [#2-0]]]
    And `XREAD STREAMS s 1` gives [[s [#1-1 #2-0]]]
    And `XREAD STREAMS s 2-0` gives nil
    And `XREAD STREAMS s $` gives nil

  @XREAD-4
  Scenario: Each stream has its own position and its own count
    Given the stream "s" with the entries 1 to 4
    And the stream "t" with the entries 1 to 4
    Then `XREAD COUNT 2 STREAMS t s 1 0` gives [[t [#2 #3]] [s [#1 #2]]]

  @XREAD-4 @keep-id=a-stream-with-no-news-is-left-out
  Scenario: A stream with no new entries is left out
    Given the stream "s" with the entries 1
    And the stream "t" with the entries 1
    Then `XREAD STREAMS s missing t 1 0 0` gives [[t [#1]]]

  @XREAD-4
  Scenario: Every stream needs an id
    Then `XREAD STREAMS s t 0` fails with ERR list of streams

  @XREAD-4
  Scenario: In RESP3 the streams are a map
    Given the client speaks RESP3
    And the stream "s" with the entries 1 2
    Then `XREAD STREAMS s 1` gives {s: [#2]}
    And `XREAD STREAMS s 2` gives nil
