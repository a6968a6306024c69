# QI DTVM's event types. Fields, their order and the statuses follow QI's public pages; the
# values are made up. "assumed" says what those pages, as far as they could be read, leave open.
events:
  - type: trade_receivables.assignment_status_change
    summary: A batch of receivables being assigned to a fund changed status.
    assumed: The recipients. More statuses may exist.
    ref: data.assignment_external_id
    data_first: true
    status: assignment_new_status
    statuses: [pending_assets_insertion, denied, pending_consultant_approval, pending_manager_approval,
      pending_assignment_term_signature, pending_payment, completed, discarded]
    data: &assignment
      assignment_external_id: ${ref}
      assignment_new_status: completed
      fund_class_key: ${fund.key}
    variants:
      - when: assignment_new_status
        is: pending_payment
        data:
          <<: *assignment
          signed_term_url: https://documentos.example/termos/${uuid.term}.pdf

  - type: trade_receivables.asset_status_change
    summary: One asset of an assignment batch changed status.
    assumed: The recipients. More statuses exist.
    ref: data.asset_external_id
    data_first: true
    status: asset_new_status
    statuses: [pending_documentation]
    data: &asset
      assignment_external_id: ${code.assignment}
      asset_external_id: ${ref}
      asset_new_status: pending_documentation
      fund_class_key: ${fund.key}

  - type: trade_receivables.asset_creation
    summary: An asset was inserted in an assignment batch.
    assumed: The recipients, the status, and asset_payload, which follows the request that creates a CCB.
    ref: data.asset_external_id
    data_first: true
    status: asset_new_status
    data:
      <<: *asset
      asset_new_status: pending_eligibility
      asset_payload:
        asset_type: ccb
        total_purchase_value: 5125.50
        premiums:
          - {premium_type: spread, total_value: 125.50}
        credit_operation:
          contract:
            number: ${digits.10.contract}
            disbursement_date: ${date}
            issue_date: ${date}
            signature_date: ${date}
            issue_value: 5000.00
          amortization_type: sac
          borrower:
            name: ${person.borrower}
            document_number: ${cpf.borrower}
            person_type: natural_person
            email: tomador@example.com
            address:
              street: ${street.borrower}
              number: ${digits.3.street}
              neighborhood: Jardim América
              city: São Paulo
              postal_code: 01427-000
              uf: SP
              country: BRA
            phone: {area_code: "11", number: "9${digits.8.phone}"}
            natural_person: {mother_name: "${person.mother}", birthdate: 1987-03-09}
          delay:
            fine: {fine_type: percentage, percentage_value: 0.02}
            interest:
              method: compound
              pre_fixed: {monthly_rate: 0.01, calendar_base: calendar_360}
          principal_value: 5000.00
          interest_rate_type: pre_fixed
          external_id: ${ref}
          originator_document_number: ${cnpj.originator}
          pre_fixed: {calendar_base: calendar_365, monthly_rate: 0.025}
          installments:
            - {maturity_date: "${date.+30d}", installment_number: 1, face_value: 2625.00}
            - {maturity_date: "${date.+60d}", installment_number: 2, face_value: 2562.50}

  - type: settlement.payment_batch_status_change
    summary: A payment batch was paid, or all its settlements were processed.
    assumed: The recipients. A third status sends a webhook too.
    ref: data.external_id
    data_first: true
    status: status
    statuses: [paid, completed]
    data:
      external_id: ${ref}
      status: paid
      fund_class_document_number: ${fund.cnpj}

  - type: settlement.settlement_status_change
    summary: Settlements of a payment batch were processed. Here data is a list.
    assumed: The recipients, and the name installment_number. Two more statuses send a webhook.
    ref: data[0].settlement_external_id
    data_first: true
    status: settlement_status
    statuses: [settled]
    data:
      - payment_batch_external_id: ${code.batch}
        settlement_external_id: ${ref}
        settlement_status: settled
        settlement_type: installment_settlement
        total_value: ${money.total}
        fund_class_document_number: ${fund.cnpj}
        asset_key: ${uuid.asset}
        asset_external_id: ${code.asset}
        installment_number: 1

  - type: assignor_registry.analysis_status_change
    summary: The compliance analysis of an assignor changed status.
    assumed: The recipients. QI's examples name the status key in two ways, and the variants follow them.
    ref: data.analysis_key
    data_first: true
    datetime: milliseconds
    status: status
    statuses: [approved, reproved]
    data: &analysis
      assignor_registry_key: ${uuid.registry}
      analysis_key: ${ref.uuid}
      status: approved
      reproval_reason: null
      reproval_details: null
    variants:
      - when: status
        is: reproved
        data:
          <<: *analysis
          reproval_reason: insuficient_documents
          reproval_details: Falta a última alteração do contrato social.
      - when: analysis_status
        is: [in_manual_analysis, pending_internal_validation]
        data:
          assignor_registry_key: ${uuid.registry}
          analysis_key: ${ref.uuid}
          analysis_status: in_manual_analysis
          reproval_reason: null
          reproval_details: null

  - type: assignor_registry.assignor_registry_status_change
    summary: An assignor was activated, or its registration expired.
    assumed: The recipients. The fields are those of an older revision of the page.
    ref: data.assignor_registry_key
    data_first: true
    datetime: milliseconds
    status: status
    statuses: [registered, expired]
    data:
      assignor_registry_key: ${ref.uuid}
      status: registered

  - type: assignment_contract.assignment_contract_status_change
    summary: The master contract between an assignor and a fund changed status.
    assumed: The recipients. More statuses may exist.
    ref: data.assignment_contract_key
    data_first: true
    datetime: milliseconds
    status: status
    statuses: [pending_manager_approval, pending_signature_submission, pending_assignor_registry_release, denied,
      pending_signature, signed]
    data:
      assignment_contract_key: ${ref.uuid}
      external_id: Contrato de cessão ${digits.6.contract}
      status: signed

  - type: assignment_contract.product_status_change
    summary: A product of an assignment contract became active.
    assumed: The recipients. The fields are those of an older revision of the page.
    ref: data.product_key
    data_first: true
    datetime: milliseconds
    status: status
    statuses: [active]
    data:
      product_key: ${ref.uuid}
      assignment_configuration_key: ${uuid.configuration}
      status: active

  - type: composition.status_change
    summary: The fund's daily portfolio changed status. Only the manager gets it.
    ref: data.composition_key
    datetime: microseconds
    roles: manager
    status: status
    statuses: [pending_confirmation, confirmed, reprocessed]
    data:
      composition_key: ${ref.uuid}
      composition_date: ${date.-1d}
      composition_type: pre_quota
      status: pending_confirmation
      fund_class_key: ${fund.key}

  - type: quota_lock.quota_lock_status_change
    summary: A request to lock quotas was approved or denied.
    assumed: The recipients.
    ref: data.quota_lock_key
    status: status
    statuses: [approved, denied]
    data:
      status: approved
      quota_lock_key: ${ref.uuid}

  - type: transaction_reversal.transaction_reversal_status_change
    summary: A refund out of a fund's account was paid.
    assumed: The recipients.
    ref: data.transaction_reversal_key
    data_first: true
    status: status
    statuses: [paid]
    data:
      transaction_reversal_key: ${ref.uuid}
      amount: ${money.amount}
      status: paid
      description: Devolução de pagamento em duplicidade
      reference_date: ${date}
      fund_class_document_number: ${fund.cnpj}
      fund_class_key: ${fund.key}
      source_account:
        account_digit: ${digits.1.source}
        account_branch: "0001"
        account_number: 00${digits.5.source}
        owner: {name: "${fund.name}", document_number: "${fund.cnpj}"}
        financial_institution: {code: "329", ispb: "32402502", name: QI Sociedade de Crédito Direto S.A.}
      target_account:
        owner: {name: "${person.target}", document_number: "${cpf.target}"}
        account_digit: ${digits.1.target}
        account_branch: 0${digits.3.target}
        account_number: 0${digits.6.target}
        target_pix_key: ${uuid.pix}
        financial_institution: {code: "001", ispb: "00000000", name: Banco do Brasil S.A.}
      external_key: ${uuid.external}

  - type: bankslip_collection.bankslip_status_change
    summary: A bank slip changed status.
    assumed: The recipients, the envelope's order and date format, the status, and the keys of fund_class, borrower and assignor. More fields exist.
    ref: data.bankslip_key
    status: status
    data:
      bankslip_key: ${ref.uuid}
      bankslip_configuration_key: ${uuid.configuration}
      bankslip_profile_key: ${uuid.profile}
      status: pending_registration
      fund_class:
        fund_class_key: ${fund.key}
        document_number: ${fund.cnpj}
        name: ${fund.name}
        manager: {name: Jequitibá Gestão de Recursos Ltda., manager_key: "${uuid.manager}", document_number: "${cnpj.manager}"}
      external_participant_control_number: ${code.control}
      participant_control_number: ${digits.25.control}
      face_value: ${money.face}
      due_date: ${date.+30d}
      borrower: {name: "${person.borrower}", document_number: "${cpf.borrower}"}
      assignor: {name: "${company.assignor}", document_number: "${cnpj.assignor}"}
