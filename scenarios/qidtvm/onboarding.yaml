# What comes before an assignor's first batch. These events date themselves to the millisecond,
# and the analysis names its status in two ways.
name: An assignor's onboarding
provider: qidtvm
steps:
  - emit: {type: assignor_registry.analysis_status_change, as: analysis, data: {analysis_status: in_manual_analysis}}
  - expect: {status: 2xx}
  - emit: {type: assignor_registry.analysis_status_change, ref: "${analysis.ref}", data: {status: approved}}
  - expect: {status: 2xx}
  - emit: assignor_registry.assignor_registry_status_change
  - expect: {status: 2xx}
  - emit: assignment_contract.assignment_contract_status_change
  - expect: {status: 2xx}
  - emit: assignment_contract.product_status_change
  - expect: {status: 2xx}
