Feature: Ids
  A stream is a log. Each entry has an id, a time in milliseconds and a sequence number, and ids always increase.

  @XID-1
  Scenario: An entry may be given its id
    Then `XADD s 5-1 item tea` gives 5-1
    And `XADD s 6 item rice` gives 6-0
    And `XRANGE s - +` gives [[5-1 [item tea]] [6-0 [item rice]]]

  @XID-1
  Scenario: Ids compare as numbers and not as text
    Given the stream "s" with the entries 9-9 9-10 10-2 100-1
    Then `XRANGE s - +` gives [#9-9 #9-10 #10-2 #100-1]
    And `XRANGE s 9-10 99-0` gives [#9-10 #10-2]
    And `XADD s 99-0 f v` fails with ERR equal or smaller than the target stream top item

  @XID-1
  Scenario: Both parts have all 64 bits
    Given the stream "s" with the entries 9007199254740992-0 9007199254740993-0 9223372036854775808-18446744073709551615
    Then `XRANGE s 9007199254740993 +` gives [#9007199254740993-0 #9223372036854775808-18446744073709551615]

  @XID-2 @keep-id=a-star-takes-the-servers-time
  Scenario: An automatic id has the server's time
    Then `XADD s * item tea` makes an id from the server's time

  @XID-2 @XID-3
  Scenario: Entries of one millisecond get different ids
    When `XADD s * f v` is sent 500 times
    Then the ids that were given rise
    And `XLEN s` gives 500

  @XID-2 @since-7.0 @keep-id=a-star-for-the-sequence-counts-on-within-a-millisecond
  Scenario: An automatic sequence number is the next one in its millisecond
    Then `XADD s 0-* f v` gives 0-1
    And `XADD s 5-* f v` gives 5-0
    And `XADD s 5-* f v` gives 5-1
    And `XADD s 6-* f v` gives 6-0
    And `XADD s 5-* f v` fails with ERR equal or smaller than the target stream top item

  @XID-3
  Scenario Outline: An id that is not above the last is refused
    Given the stream "s" with the entries 5-5
    Then `XADD s <id> f v` fails with ERR equal or smaller than the target stream top item
    And `XRANGE s - +` gives [#5-5]

    Examples:
      | case            | id  |
      | the same        | 5-5 |
      | a lower count   | 5-4 |
      | an earlier time | 4-9 |
      | no sequence     | 5   |

  @XID-3
  Scenario: Deleting the newest entry does not free its id
    Given the stream "s" with the entries 1 5
    When `XDEL s 5-0` is sent
    Then `XADD s 3-0 f v` fails with ERR equal or smaller than the target stream top item
    And `XADD s 5-0 f v` fails with ERR equal or smaller than the target stream top item
    And `XADD s 5-1 f v` gives 5-1

  @XID-3
  Scenario: Trimming everything does not free an id
    Given the stream "s" with the entries 1 5
    When `XTRIM s MAXLEN 0` is sent
    Then `XADD s 5-0 f v` fails with ERR equal or smaller than the target stream top item

  @XID-3
  Scenario: A clock that is behind the last id does not lower the next
    Given the stream "s" with the entries 99999999999999-7
    Then `XADD s * f v` gives 99999999999999-8

  @XID-3 @keep-id=a-full-sequence-carries-over-into-the-time
  Scenario: After the highest sequence number, an automatic id has the next millisecond
    Given the stream "s" with the entries 99999999999999-18446744073709551615
    Then `XADD s * f v` gives 100000000000000-0

  @XID-4 @keep-id=what-is-not-an-id-is-refused
  Scenario Outline: An invalid id is refused
    Then `XADD s <id> f v` fails with ERR <words>
    And `EXISTS s` gives 0

    Examples:
      | case              | id                     | words                    |
      | zero              | 0-0                    | must be greater than 0-0 |
      | a word            | soon                   | Invalid stream ID        |
      | negative          | -1                     | Invalid stream ID        |
      | three parts       | 1-2-3                  | Invalid stream ID        |
      | a range's end     | +                      | Invalid stream ID        |
      | too large a time  | 18446744073709551616-0 | Invalid stream ID        |
      | too large a count | 1-18446744073709551616 | Invalid stream ID        |

  @XID-4 @keep-id=the-highest-id-is-the-last
  Scenario: No entry can be added after the highest possible id
    Given the stream "s" with the entries 18446744073709551615-18446744073709551615
    Then `XADD s * f v` fails with ERR exhausted the last possible ID
    And `XLEN s` gives 1

  @XID-4 @since-7.0 @keep-id=a-full-sequence-does-not-wrap-round
  Scenario: An automatic sequence number does not wrap around to zero
    Given the stream "s" with the entries 5-18446744073709551615
    Then `XADD s 5-* f v` fails with ERR
    And `XLEN s` gives 1
