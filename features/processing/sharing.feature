Feature: Two workers

  @SHARE-1 @WORK-2 @WORK-3
  Scenario: A second worker
    When a second worker starts while each handler takes one second
    Then no slow event is run by both workers
    And no event is lost
    And every held event is done

  @SHARE-1
  Scenario: A second worker after a disconnect
    A heartbeat that has not survived the disconnect makes a healthy worker look dead.

    When every connection is closed
    And a second worker starts while each handler takes one second
    Then no slow event is run by both workers
    And no event is lost
    And every held event is done
