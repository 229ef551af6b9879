Feature: Filters
  A filter decides which packages a list gets.

  @FILT-2
  Scenario Outline: The pattern is searched for anywhere
    Given the client "a"
    And <place> has
      | filter | b[0-9]+ |
    When the relay starts
    And "b1", "bx", "B2", "", "a\nb3 c", "ab45" arrive
    Then "a" holds "b1", "a\nb3 c", "ab45"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-1
  Scenario Outline: The header ends at the limit, in bytes
    Given the client "a"
    And <place> has
      | filter       | ok |
      | filter_limit | 4  |
    When the relay starts
    And "ok", "123ok", "éok", "ééok", "12ok56" arrive
    Then "a" holds "ok", "éok", "12ok56"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-1
  Scenario Outline: The header ends just before the first filter_until
    Given the client "a"
    And <place> has
      | filter       | ok$ |
      | filter_until | .*  |
    When the relay starts
    And "ok.*rest", "no.*ok", "no.*ok.*", "ok.", "a.b*ok", ".*ok", "ok.*no.*" arrive
    Then "a" holds "ok.*rest", "a.b*ok", "ok.*no.*"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-1 @keep-id=the-limit-cuts-before-filter-until-does
  Scenario Outline: filter_limit is applied before filter_until
    Given the client "a"
    And <place> has
      | filter         | [0-9]-?$ |
      | filter_until   | ->       |
      | filter_limit   | 5        |
      | filter_replace | !        |
    When the relay starts
    And "a1->b2", "abcde3->", "abcd4x->", "abc5->" arrive
    Then "a" holds "a!->b2", "abcd!x->", "abc!>"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-1 @FILT-3 @FILT-4 @keep-id=hello-world
  Scenario Outline: All four filter keys work together
    Given the client "a"
    And <place> has
      | filter         | ell |
      | filter_until   | r   |
      | filter_limit   | 11  |
      | filter_replace | ELL |
    When the relay starts
    And "Hello world", "world, Hello", "Hello" arrive
    Then "a" holds "HELLo world", "HELLo"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-3
  Scenario Outline: Only the first match is replaced
    Given the client "a"
    And <place> has
      | filter         | o+ |
      | filter_replace | 0  |
    When the relay starts
    And "foo boo", "bar", "oh no" arrive
    Then "a" holds "f0 boo", "0h no"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-3
  Scenario Outline: A replacement can name groups
    Given the client "a"
    And <place> has
      | filter         | ([a-z]+)=([0-9]+) |
      | filter_replace | $2:$1/$2          |
    When the relay starts
    And "(id=7) n=8", "cost=5$1" arrive
    Then "a" holds "(7:id/7) n=8", "5:cost/5$1"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-3 @FILT-4
  Scenario Outline: An empty replacement removes the match
    Given the client "a"
    And <place> has
      | filter         | ^[0-9]+ |
      | filter_until   | #       |
      | filter_replace | ""      |
    When the relay starts
    And "12#body", "x#34", "56" arrive
    Then "a" holds "#body", ""
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-4 @keep-id=the-rest-follows-untouched
  Scenario Outline: The part after the header is not changed
    Given the client "a"
    And <place> has
      | filter         | a.*                |
      | filter_until   | #                  |
      | filter_limit   | 6                  |
      | filter_replace | longer than before |
    When the relay starts
    And "éa1#a2#a3", "a23456789 a\n" arrive
    Then "a" holds "élonger than before#a2#a3", "longer than before789 a\n"
    And the lists match the golden file

    Examples:
      | case   | place    |
      | root   | the file |
      | client | "a"      |

  @FILT-5 @keep-id=clients-see-what-the-root-filter-made
  Scenario Outline: Clients get the package after the root's replacement
    Given the file has
      | mode           | <case> |
      | filter         | ^raw   |
      | filter_replace | done   |
    And the client "before" with
      | filter | ^raw |
    And the client "after" with
      | filter         | ^done  |
      | filter_replace | served |
    When the relay starts
    And "raw 1", "done 2", "raw 3" arrive
    Then "after" holds "served 1", "served 3"
    And "before" holds nothing
    And the lists match the golden file

    Examples:
      | case      |
      | replicant |
      | spreader  |

  @FILT-5
  Scenario: The root's replacement is made once
    Given the file has
      | filter         | a  |
      | filter_replace | aa |
    And the clients "a", "b"
    When the relay starts
    And "cat" arrives
    Then "a" holds "caat"
    And "b" holds "caat"
    And the lists match the golden file

  @FILT-6
  Scenario: A client's replacement affects only its copy
    Given the client "a" with
      | filter         | cat |
      | filter_replace | dog |
    And the client "b"
    And the client "c" with
      | filter         | cat |
      | filter_replace | fox |
    When the relay starts
    And "the cat" arrives
    Then "a" holds "the dog"
    And "b" holds "the cat"
    And "c" holds "the fox"
    And the lists match the golden file

  @FILT-6 @LIM-2 @keep-id=a-full-client-passes-on-the-package-not-its-copy
  Scenario: The replacement of a full client does not reach the next client
    Given the file has
      | mode | spreader |
    And the client "full" with
      | filter         | cat  |
      | filter_replace | dog  |
      | timelimit      | 1    |
      | checklimit     | 1000 |
      | softlimit      | 1    |
      | hardlimit      | 2    |
    And the client "b"
    And "full" already holds 2 packages
    When the relay starts
    And the time limit passes
    And "cat 1", "cat 2" arrive
    Then "b" holds "cat 1", "cat 2"
    And the lists match the golden file

  @FILT-1 @FILT-5 @keep-id=a-clients-header-is-not-cut-as-the-roots-is
  Scenario: The root's filter_limit and filter_until do not apply to a client
    Given the file has
      | filter       | ^in |
      | filter_until | #   |
      | filter_limit | 4   |
    And the client "a" with
      | filter | ok |
    When the relay starts
    And "in#ok", "in 345 ok", "in#no" arrive
    Then "a" holds "in#ok", "in 345 ok"

  @FILT-2 @FILT-3
  Scenario: A match may be empty
    Given the client "a" with
      | filter         | ^    |
      | filter_replace | new- |
    When the relay starts
    And "one" arrives
    Then "a" holds "new-one"

  @FILT-3 @keep-id=the-match-is-replaced-not-the-first-text-like-it
  Scenario: The match is replaced, even if the same text comes earlier
    Given the client "a" with
      | filter         | [0-9]$ |
      | filter_replace | x      |
    When the relay starts
    And "1 and 1" arrives
    Then "a" holds "1 and x"

  @FILT-3 @keep-id=a-group-that-took-no-part-is-empty
  Scenario: A group that did not match is empty
    Given the client "a" with
      | filter         | (re-)?(sent) |
      | filter_replace | $2:$1        |
    When the relay starts
    And "re-sent", "sent" arrive
    Then "a" holds "sent:re-", "sent:"

  @FILT-2
  Scenario: An anchor is for the header, not for each line
    Given the client "a" with
      | filter | ^paid |
    When the relay starts
    And "unpaid\npaid", "paid" arrive
    Then "a" holds "paid"
