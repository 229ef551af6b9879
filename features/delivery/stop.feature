Feature: The program stops

  @STOP-1
  Scenario: SIGTERM
    When 30 events are sent
    And the program gets SIGTERM
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STOP-1
  Scenario: SIGTERM during an outage
    A program may wait for Redis before it exits, or save its events in {work}, or leave them unacknowledged.

    When 30 events are sent
    And the server goes down
    And 700 ms pass
    And the program gets SIGTERM
    And 1500 ms pass
    And the fault ends
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STOP-2
  Scenario: SIGKILL
    When 30 events are sent
    And the program gets SIGKILL
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RECOVER-1
  Scenario: A start after SIGKILL
    This binds also a program that may lose events to SIGKILL.

    When 30 events are sent
    And the program gets SIGKILL
    And the program is started again
    Then the program recovers

  @STOP-1
  Scenario: SIGTERM during a long outage
    The last flush may have a limit of time, or of size.

    When 30 events are sent
    And 500 events are sent as fast as the program takes them
    And the server goes down
    And 3000 events are offered within 1500 ms
    And the program gets SIGTERM
    And 11000 ms pass
    And the fault ends
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STOP-1
  Scenario: SIGTERM while the server refuses
    The last flush may not look at its replies.

    When 30 events are sent
    And the server runs out of memory
    And 700 ms pass
    And the program gets SIGTERM
    And 1500 ms pass
    And the fault ends
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STOP-2
  Scenario: SIGKILL during an outage
    What is saved for later must be on the disk before it is acknowledged.

    Given the program promises survives-kill
    When 30 events are sent
    And the server goes down
    And 1500 ms pass
    And the program gets SIGKILL
    And the fault ends
    And the program is started again
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
