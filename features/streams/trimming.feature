Feature: Trimming
  A stream grows until it is trimmed, as an entry is added or by XTRIM. Entries are stored in nodes, and dropping a
  whole node is cheap, so "~" removes only whole nodes.

  @XADD-3
  Scenario Outline: An exact trim comes after the new entry
    Given the stream "s" with the entries 1 to 4
    Then `XADD s <clause> 5 n 5` gives 5-0
    And `XRANGE s - +` gives <left>

    Examples:
      | case                | clause      | left             |
      | by length           | MAXLEN 2    | [#4 #5]          |
      | by length with sign | MAXLEN = 2  | [#4 #5]          |
      | to nothing          | MAXLEN 0    | []               |
      | with room to spare  | MAXLEN 9    | [#1 #2 #3 #4 #5] |
      | by id               | MINID 3     | [#3 #4 #5]       |
      | by id with sign     | MINID = 3-1 | [#4 #5]          |
      | past the new entry  | MINID 6     | []               |

  @XREM-2
  Scenario: XTRIM counts what it removed
    Given the stream "s" with the entries 1 to 6
    Then `XTRIM s MAXLEN 4` gives 2
    And `XTRIM s MAXLEN 4` gives 0
    And `XTRIM s MINID 6` gives 3
    And `XRANGE s - +` gives [#6]
    And `XTRIM missing MAXLEN 0` gives 0

  @XREM-2
  Scenario: A deleted entry is not counted again
    Given the stream "s" with the entries 1 to 5
    When `XDEL s 2 5` is sent
    Then `XTRIM s MAXLEN 1` gives 2
    And `XRANGE s - +` gives [#4]

  @XREM-2
  Scenario: An exact trim cuts inside a node
    Given the stream "s" with the entries 1 to 250
    Then `XTRIM s MAXLEN 120` gives 130
    And `XRANGE s - + COUNT 1` gives [#131]

  @XADD-4 @keep-id=an-approximate-trim-leaves-a-node-that-is-partly-wanted
  Scenario: An approximate trim does not remove part of a node
    Given nodes of at most 100 entries and 4096 bytes
    When `XADD s MAXLEN ~ 3 * f v` is sent 250 times
    Then `XLEN s` gives 50

  @XADD-4 @XREM-2
  Scenario Outline: An approximate trim removes whole nodes
    Given nodes of at most 100 entries and 4096 bytes
    And the stream "s" with the entries 1 to 250
    Then `XTRIM s <clause>` gives <removed>

    Examples:
      | case                     | clause       | removed |
      | less than a node         | MAXLEN ~ 151 | 0       |
      | just a node              | MAXLEN ~ 150 | 100     |
      | all nodes                | MAXLEN ~ 0   | 250     |
      | an id in the first node  | MINID ~ 100  | 0       |
      | an id in the second node | MINID ~ 101  | 100     |

  @XADD-4
  Scenario: A deleted entry keeps its place in its node
    Given nodes of at most 100 entries and 4096 bytes
    And the stream "s" with the entries 1 to 100
    When `XDEL s 50` is sent
    And `XADD s 101 n 101` is sent
    Then `XTRIM s MAXLEN ~ 1` gives 99

  @XADD-4
  Scenario: Large entries fill a node sooner
    Given nodes of at most 100 entries and 4096 bytes
    And the stream "s" with 10 entries of 1000 bytes
    Then `XTRIM s MAXLEN ~ 3` gives 4

  @XADD-4
  Scenario: The size of a node is a setting
    Given nodes of at most 10 entries and 4096 bytes
    And the stream "s" with the entries 1 to 25
    Then `XTRIM s MAXLEN ~ 3` gives 20

  @XADD-5
  Scenario Outline: LIMIT bounds one trim
    Given nodes of at most 100 entries and 4096 bytes
    And the stream "s" with the entries 1 to 349
    When `XADD s MAXLEN ~ 1 LIMIT <limit> 350 n 350` is sent
    Then `XLEN s` gives <left>

    Examples:
      | case             | limit | left |
      | less than a node | 99    | 350  |
      | one node         | 100   | 250  |
      | nearly three     | 299   | 150  |
      | no bound         | 0     | 50   |

  @XADD-5 @keep-id=with-no-limit-a-hundred-nodes-go-at-a-time
  Scenario: With no LIMIT one trim removes at most 100 nodes
    Given nodes of at most 100 entries and 4096 bytes
    And the stream "s" with the entries 1 to 10150
    Then `XTRIM s MAXLEN ~ 0` gives 10000
    And `XTRIM s MAXLEN ~ 0` gives 150

  @XADD-5
  Scenario: LIMIT is only for approximate trims
    Given the stream "s" with the entries 1 to 3
    Then `XTRIM s MAXLEN 1 LIMIT 5` fails with ERR LIMIT cannot be used without the special ~ option
    And `XADD s MAXLEN = 1 LIMIT 5 4 f v` fails with ERR LIMIT cannot be used without the special ~ option
    And `XLEN s` gives 3
