Feature: A long run
  It runs with --long-run, and then no other scenario does.

  @sinkcheck-long-run @WORK-2 @WORK-3 @RESUME-1
  Scenario: Random faults
    When the events of the long run are sent under random faults
    Then the worker recovers
    And no event is lost
    And every held event is done
