Feature: The server goes away

  @GROUP-1
  Scenario: An empty restart
    The group is gone, and new events arrive before the worker is back.

    When the worker is inside a handler
    And the server restarts empty
    And the handler answers
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: An outage during a handler
    When the worker is inside a handler
    And the server goes down
    And the handler answers
    And 3000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: An outage of 12 s
    Retries may give up, and leave a worker that runs and does nothing.

    When the server goes down
    And 12000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A restart
    When the server restarts from its append-only file
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A restart with slow loading
    When the server restarts and loads its data
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A failover
    When the server fails over
    Then the worker recovers
    And no event is lost
    And every held event is done

  @RESUME-1
  Scenario: A failover that keeps connections
    When the server fails over, and old connections stay open
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2
  Scenario: A failover that keeps connections loses nothing
    This binds also a worker that does not promise to follow the failover.

    When the server fails over, and old connections stay open
    Then no event is lost

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Redis is down when the worker starts
    When the program starts while the server is down
    And 1000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done
