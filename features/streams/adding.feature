Feature: Adding
  XADD appends one entry: a list of names and values, which the server does not interpret.

  @XADD-1
  Scenario: Fields keep their order
    When `XADD s 1 zebra 1 apple 2 10 3 2 4` is sent
    Then `XRANGE s - +` gives [[1-0 [zebra "1" apple "2" "10" "3" "2" "4"]]]

  @XADD-1
  Scenario: A repeated name is kept
    When `XADD s 1 tag red size big tag blue` is sent
    Then `XRANGE s - +` gives [[1-0 [tag red size big tag blue]]]

  @XADD-1
  Scenario: Names and values are any bytes
    When `XADD s 1 "\x00\xff" "a\r\nb" "" "" é 007 n -0` is sent
    Then `XRANGE s - +` gives [[1-0 ["\x00\xff" "a\r\nb" "" "" é "007" n "-0"]]]

  @XADD-1
  Scenario: Each entry has fields of its own
    When `XADD s 1 a x b y` is sent
    And `XADD s 2 b x a y` is sent
    And `XADD s 3 c z` is sent
    Then `XRANGE s - +` gives [[1-0 [a x b y]] [2-0 [b x a y]] [3-0 [c z]]]

  @XADD-1
  Scenario: A field may be named like an option
    When `XADD s 1 MAXLEN 0 NOMKSTREAM *` is sent
    Then `XRANGE s - +` gives [[1-0 [MAXLEN "0" NOMKSTREAM *]]]

  @XADD-2
  Scenario: The first entry creates the stream
    Then `XADD s 1 f v` gives 1-0
    And `TYPE s` gives stream

  @XADD-2
  Scenario: NOMKSTREAM adds only to a stream that exists
    Then `XADD s NOMKSTREAM 1 f v` gives nil
    And `EXISTS s` gives 0
    When `XADD s 1 f v` is sent
    Then `XADD s nomkstream 2 f v` gives 2-0

  @XADD-2
  Scenario Outline: A refused entry changes nothing
    Given the stream "s" with the entries 1 to 3
    Then `XADD s <arguments>` fails with ERR <words>
    And `XRANGE s - +` gives [#1 #2 #3]

    Examples:
      | case                 | arguments              | words                     |
      | a name with no value | 4 f v g                | wrong number of arguments |
      | no fields            | MAXLEN 1 4             | wrong number of arguments |
      | a low id with a trim | MAXLEN 1 2 f v         | equal or smaller          |
      | a negative length    | MAXLEN -1 4 f v        | must be >= 0              |
      | two strategies       | MAXLEN 1 MINID 2 4 f v | not compatible            |

  @XADD-2
  Scenario: A key of another type is left alone
    When `SET s text` is sent
    Then `XADD s 1 f v` fails with WRONGTYPE wrong kind of value
    And `GET s` gives text
