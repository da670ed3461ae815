"""The members of the default model. Each is good where another is weak, and gives held-out scores almost free."""

# Named, not imported, so that a study can tell which members there are without loading their kernels.
MEMBERS = {
    "relevance": "askless.models.auto.members.member:RelevanceMember",
    "forest": "askless.models.auto.members.member:ForestMember",
    "boosting": "askless.models.auto.members.member:BoostingMember",
    "clusters": "askless.models.auto.members.member:ClusterMember",
    "graph": "askless.models.auto.members.member:GraphMember",
    "additive": "askless.models.auto.members.member:AdditiveMember",
}
