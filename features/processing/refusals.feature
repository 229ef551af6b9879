Feature: The server refuses
  The connection stays open, and each refusal is the answer of a real server in that state.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Out of memory
    When the server runs out of memory
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A brief refusal, and one after a disconnect
    When one write is refused for lack of memory
    And the connection is cut, and the next write is refused
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A read-only replica
    When the server becomes a read-only replica
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Too few replicas during a handler
    When the worker is inside a handler
    And the server has too few replicas
    And the handler answers
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A wrong type at the key
    When the key gets the wrong type
    And 1000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The permission to write is removed
    When the permission to write is withdrawn
    And 1000 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Scripts flushed
    When the scripts are flushed
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The server cannot save
    When the server cannot save to its disk
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Busy with a script
    When the server is busy with a script
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: Too many clients
    When the server has too many clients
    And 1500 ms pass
    And the fault ends
    Then the worker recovers
    And no event is lost
    And every held event is done
