@ACME-13
Feature: Transactions

  Background:
    Given the entity "accounts" with the key "id"

  Scenario: Two changes in one transaction, and one in the next
    When the source inserts
      | transaction | ts_ms         | id: INT |
      | tx-41       | 1700000000123 | 1       |
      | tx-41       | 1700000000123 | 2       |
      | tx-42       | 1700000005000 | 3       |
    Then the streams match the golden file

  Scenario: A transaction with no time, and one at time zero
    When the source inserts
      | transaction | ts_ms    | id: INT |
      | tx-41       | (absent) | 1       |
      | tx-42       | 0        | 2       |
    Then the streams match the golden file

  Scenario: The transaction of a snapshot
    When the source inserts
      | snapshot | snapshot transaction | snapshot ts_ms | id: INT |
      | true     | tx-1                 | 1700000000000  | 1       |
    Then the streams match the golden file
