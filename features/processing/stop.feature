Feature: The worker stops

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: SIGKILL inside a handler
    When the worker is inside a handler
    And the worker gets SIGKILL
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: SIGKILL, and no worker for 11 s
    A lease may have been renewed by then, and what is kept for redelivery may expire.

    When the worker is inside a handler
    And 1000 ms pass
    And the worker gets SIGKILL
    And 11000 ms pass
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: SIGKILL twice
    The code that recovers events must be as careful as the code that fetches them.

    When the worker is inside a handler
    And the worker gets SIGKILL
    And the worker is started again, and is inside the handler of a redelivered event
    And the worker gets SIGKILL
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: SIGKILL before an acknowledgement
    When the worker is about to acknowledge
    And the worker gets SIGKILL
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: SIGKILL while idle
    When no event is sent for 500 ms
    And the worker gets SIGKILL
    And 10 events are sent
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @DRAIN-1 @WORK-3 @RESUME-1
  Scenario: The stop signal inside a handler
    The worker must finish the events that it has fetched, or leave them in Redis.

    When the worker is inside a handler
    And the worker gets its stop signal
    And 500 ms pass
    And the handler answers
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @DRAIN-1 @WORK-3 @RESUME-1
  Scenario: The stop signal while idle
    A backlog builds up while no worker runs.

    When no event is sent for 500 ms
    And the worker gets its stop signal
    And 120 events are sent
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done

  @DRAIN-1 @WORK-3 @RESUME-1
  Scenario: The stop signal during an outage
    When the worker is inside a handler
    And the server goes down
    And the worker gets its stop signal
    And the handler answers
    And 1500 ms pass
    And the fault ends
    And the worker is started again
    Then the worker recovers
    And no event is lost
    And every held event is done
