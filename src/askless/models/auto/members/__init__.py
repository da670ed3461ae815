"""The members of the default model. Each is good where another is weak, and gives held-out scores almost free."""

# Named, not imported, so that a study can tell which members there are without loading their compiled code.
MEMBERS = {
    "relevance": "askless.models.auto.members.relevance:RelevanceMember",
    "forest": "askless.models.auto.members.forest:ForestMember",
    "clusters": "askless.models.auto.members.clusters:ClusterMember",
    "graph": "askless.models.auto.members.graph:GraphMember",
    "additive": "askless.models.auto.members.additive:AdditiveMember",
}
