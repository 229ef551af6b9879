Feature: Failovers under Sentinel and in a cluster
  They run with --topology sentinel or cluster. The replicas have caught up, so Redis itself loses nothing.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The primary is killed
    When the primary is killed
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The primary is killed during a handler
    When the worker is inside a handler
    And the primary is killed
    And the handler answers
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A planned failover
    When the primary hands over to a replica
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The old primary comes back
    When the primary is killed
    And the old primary comes back as a replica
    And every connection is closed
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Two failovers in a row
    When the primary is killed
    And the old primary comes back as a replica
    And 10 events are sent
    And the primary is killed
    Then the worker recovers
    And no event is lost
    And every held event is done

  @RESUME-1
  Scenario: The primary freezes
    When the primary freezes
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The first address is down at the start
    When the program starts while its first address is down
    Then the worker recovers
    And no event is lost
    And every held event is done
