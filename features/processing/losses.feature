Feature: Redis itself forgets
  What Redis drops is counted as lost by Redis. The worker must go on with the other events.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A pending entry is trimmed away
    Redis then returns its id with no fields, or leaves it out.

    When the worker is inside a handler
    And the worker gets SIGKILL
    And the oldest pending entry is trimmed away
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A failover to a replica that is behind
    The new primary knows nothing of the last fetches and acknowledgements.

    When the server fails over to a replica that is behind
    Then the worker recovers
    And no event is lost
    And every held event is done

  @GROUP-1
  Scenario: Eviction of any key
    When the server evicts its keys
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Eviction of keys that expire
    When the server evicts the keys that expire
    Then the worker recovers
    And no event is lost
    And every held event is done
