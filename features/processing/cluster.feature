Feature: Cluster
  They run with --topology cluster.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A slot migrates
    When the slot of the key migrates
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The cluster is down
    When the cluster goes down
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done
