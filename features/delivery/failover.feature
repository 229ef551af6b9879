Feature: Failovers under Sentinel and in a cluster
  They run with --topology sentinel or cluster. The replicas have caught up, so Redis itself loses nothing.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: The primary is killed
    When 30 events are sent
    And the primary is killed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A planned failover
    The old primary stays, and refuses writes.

    When 30 events are sent
    And the primary hands over to a replica
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: The old primary comes back
    A client that has kept its address now reaches a replica.

    When 30 events are sent
    And the primary is killed
    And the old primary comes back as a replica
    And every connection is closed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: Two failovers in a row
    When 30 events are sent
    And the primary is killed
    And the old primary comes back as a replica
    And 20 events are sent
    And the primary is killed
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @RECOVER-3
  Scenario: The primary freezes
    No connection is closed, so only a timeout or the news of the failover moves a client on.

    When 30 events are sent
    And the primary freezes
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: The first address is down at the start
    When 30 events are sent
    And the program starts while its first address is down
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
