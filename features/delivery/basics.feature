Feature: No fault
  It runs first. It shows where the events land, and if it finds none, nothing else can be judged.

  @STORE-3 @STORE-1 @STORE-2 @STORE-4
  Scenario: No fault
    When 100 events are sent
    Then every event is accepted and stored exactly once
    And the program keeps its promises
