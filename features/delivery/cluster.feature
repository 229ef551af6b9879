Feature: Cluster
  They run with --topology cluster.

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: A slot migrates
    When 30 events are sent
    And the slot of the key migrates
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises

  @STORE-1 @STORE-2 @RECOVER-1 @RECOVER-2
  Scenario: The cluster is down
    When 30 events are sent
    And the cluster goes down
    And 1500 ms pass
    And the fault ends
    Then the program recovers
    And every owed event is stored
    And the program keeps its promises
