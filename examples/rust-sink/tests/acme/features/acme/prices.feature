Feature: Prices

  @ACME-8
  Scenario: A price keeps its trailing zero
    Given the entity "prices" with the key "id"
    When the source inserts
      | id: INT | price: BIG_DECIMAL |
      | 1       | 23.50              |
    Then its member "after.price" is "23.50"
    And the streams match the golden file
