Feature: No fault
  Each scenario begins with a warm-up, which ends when the worker has done 20 events.

  @WORK-1
  Scenario: No fault
    When 40 events are sent
    Then every event is done once

  @WORK-1
  Scenario: An idle spell
    A blocking read may outlast the client's own timeout, and an event that was never acknowledged may come back.

    When no event is sent for 11000 ms
    And 10 events are sent
    Then every event is done once
