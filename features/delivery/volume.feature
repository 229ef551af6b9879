Feature: Many events
  A program that writes fewer than 200 events a second gets fewer, and a warning says so.

  @STORE-3
  Scenario: 20000 events with no fault
    Slots, ids or connections may run out.

    When 20000 events are sent as fast as the program takes them
    Then every event is accepted and stored exactly once
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: An outage of 12 s under load
    A buffer may drop events when it is full, and retries may give up in silence.

    When 30 events are sent
    And 500 events are sent as fast as the program takes them
    And the server goes down
    And 20000 events are offered within 12000 ms
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @sinkcheck-deep @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: An outage of 70 s
    That is longer than most limits on retries.

    When 30 events are sent
    And the server goes down
    And 70000 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2 @keep-id=a-cut-in-a-backlog
  Scenario: A disconnect in a backlog
    A backlog is often written by other code than single events are.

    When 30 events are sent
    And 500 events are sent as fast as the program takes them
    And the server goes down
    And 3000 events are offered within 1500 ms
    And the outage ends, and the connection is cut in the backlog
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @RECOVER-1 @RECOVER-2
  Scenario: A refusal in a backlog
    When 30 events are sent
    And 500 events are sent as fast as the program takes them
    And the server goes down
    And 3000 events are offered within 1500 ms
    And the outage ends, and one write of the backlog is refused
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
