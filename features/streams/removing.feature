Feature: Removing
  Entries can be removed one by one. The stream itself stays, and keeps its last id.

  @XREM-1
  Scenario: XDEL counts the entries that were there
    Given the stream "s" with the entries 1 to 4
    Then `XDEL s 2-0 2-0 4 9-0` gives 2
    And `XRANGE s - +` gives [#1 #3]
    And `XREVRANGE s + - COUNT 1` gives [#3]
    And `XDEL missing 1` gives 0

  @XREM-1
  Scenario: An id with no sequence deletes one entry
    Given the stream "s" with the entries 1-0 1-1
    Then `XDEL s 1` gives 1
    And `XRANGE s - +` gives [#1-1]

  @XREM-1
  Scenario: A malformed id stops the whole delete
    Given the stream "s" with the entries 1 2
    Then `XDEL s 1 soon` fails with ERR Invalid stream ID
    And `XLEN s` gives 2

  @XREM-3
  Scenario Outline: An emptied stream is still there
    Given the stream "s" with the entries 1 2
    When `XGROUP CREATE s g 1` is sent
    Then `<command>` gives 2
    And `TYPE s` gives stream
    And `XINFO STREAM s` gives {length: 0, last-generated-id: 2-0, first-entry: nil, last-entry: nil}
    And `XINFO GROUPS s` gives [{name: g, last-delivered-id: 1-0}]

    Examples:
      | case        | command          |
      | by deleting | XDEL s 1 2       |
      | by trimming | XTRIM s MAXLEN 0 |

  @XREM-3 @keep-id=deleting-the-key-forgets-everything
  Scenario: Deleting the key also deletes the last id and the groups
    Given the stream "s" with the entries 5
    When `XGROUP CREATE s g 0` is sent
    And `DEL s` is sent
    Then `XADD s 1 f v` gives 1-0
    And `XINFO GROUPS s` gives []

  @XREM-4
  Scenario: XSETID raises the last id
    Given the stream "s" with the entries 1
    Then `XSETID s 99999999999999-4` gives OK
    And `XADD s 2 f v` fails with ERR equal or smaller than the target stream top item
    And `XADD s * f v` gives 99999999999999-5

  @XREM-4 @keep-id=xsetid-lowers-it-as-far-as-the-newest-entry
  Scenario: XSETID can lower the last id as far as the newest entry
    Given the stream "s" with the entries 5
    When `XSETID s 9` is sent
    Then `XSETID s 4` fails with ERR smaller than the target stream top item
    And `XSETID s 5` gives OK
    And `XADD s 6 f v` gives 6-0

  @XREM-4
  Scenario: XSETID needs a stream
    Then `XSETID s 1` fails with ERR no such key

  @XREM-4 @since-7.0
  Scenario: XSETID sets the counters
    Given the stream "s" with the entries 1 2
    Then `XSETID s 9 ENTRIESADDED 1` fails with ERR smaller than the target stream length
    And `XSETID s 9 MAXDELETEDID 10` fails with ERR smaller than the provided max_deleted_entry_id
    And `XSETID s 9 ENTRIESADDED 7 MAXDELETEDID 8` gives OK
    And `XINFO STREAM s` gives {last-generated-id: 9-0, entries-added: 7, max-deleted-entry-id: 8-0}
