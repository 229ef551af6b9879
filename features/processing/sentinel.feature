Feature: Sentinel
  It runs with --topology sentinel.

  @WORK-2 @WORK-3 @RESUME-1
  Scenario: The Sentinel in use is killed
    When the Sentinel in use is killed
    And the primary is killed
    Then the worker recovers
    And no event is lost
    And every held event is done
