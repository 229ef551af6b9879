Feature: A message is lost
  Redis has acted, or has not, and the worker cannot tell which.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A lost reply to a fetch
    Redis has handed the events over, and the worker never sees them.

    When the reply to a fetch is lost
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A lost acknowledgement
    When an acknowledgement is lost
    Then the worker recovers
    And no event is lost
    And every held event is done

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: A lost reply to an acknowledgement
    When the reply to an acknowledgement is lost
    Then the worker recovers
    And no event is lost
    And every held event is done
