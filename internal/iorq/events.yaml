# IORQ's event types. Its page names the eight resources, the three types marked "The fields",
# and data.loan.id and data.loan.originator_code. All else here is assumed.
x-parts:
  - &loan
    id: ${uuid.loan}
    originator_code: ${ref}
    borrower_name: ${person.borrower}
    borrower_document: ${cpf.borrower}
  - &installment {number: 1, due_date: "${date}", amount: "${money.installment}"}
  - &guess The name and the fields.
events:
  - type: installment.settled
    summary: An instalment was paid and written off.
    assumed: The fields.
    v1_status: settled
    data:
      loan: *loan
      installment: {<<: *installment, paid_amount: "${money.installment}", settled_on: "${date}"}
  - type: installment.settlement_failed
    summary: The settlement of an instalment was refused.
    assumed: *guess
    v1_status: invalid_settlement
    data: {loan: *loan, installment: *installment, reason: Valor pago diverge do valor da parcela em aberto}
  - type: loan.approved
    summary: A loan passed the fund's eligibility rules.
    assumed: *guess
    v1_status: approved
    data:
      loan: {<<: *loan, principal_amount: "${money.principal}", installments: 12}
  - type: loan.rejected
    summary: A loan failed the fund's eligibility rules.
    assumed: *guess
    v1_status: invalid
    data: {loan: *loan, reason: Operação fora dos critérios de elegibilidade}
  - type: acquisition.completed
    summary: The fund acquired a loan.
    assumed: *guess
    v1_status: acquired
    data:
      loan: *loan
      acquisition: {price: "${money.price}", acquired_on: "${date}", assignor_name: "${company.assignor}", assignor_document: "${cnpj.assignor}"}
  - type: acquisition.failed
    summary: The acquisition of a loan did not go through.
    assumed: *guess
    data: {loan: *loan, reason: Termo de cessão não assinado no prazo}
  - type: prepayment.settled
    summary: Instalments were paid ahead of time.
    assumed: *guess
    v1_status: prepaid
    data:
      loan: *loan
      prepayment: {amount: "${money.prepayment}", discount: 12.50, installments: [11, 12], settled_on: "${date}"}
  - type: prepayment.failed
    summary: A prepayment was refused.
    assumed: *guess
    v1_status: invalid_prepayment
    data: {loan: *loan, reason: Parcela já liquidada}
  - type: charge.issued
    summary: A charge was issued for an instalment.
    assumed: The fields.
    data:
      loan: *loan
      charge: {method: boleto, amount: "${money.installment}", due_date: "${date.+10d}", digitable_line: "${digits.47.line}"}
  - type: charge.failed
    summary: A charge could not be issued.
    assumed: *guess
    data: {loan: *loan, reason: Endereço do pagador inválido}
  - type: repurchase.completed
    summary: The originator bought a loan back.
    assumed: *guess
    v1_status: repurchased
    data:
      loan: *loan
      repurchase: {amount: "${money.repurchase}", settled_on: "${date}"}
  - type: repurchase.failed
    summary: A repurchase was refused.
    assumed: *guess
    v1_status: invalid_repurchase
    data: {loan: *loan, reason: Operação não pertence à carteira do fundo}
  - type: renegotiation.completed
    summary: A loan was renegotiated.
    assumed: *guess
    v1_status: renegotiated
    data:
      loan: *loan
      renegotiation: {new_balance: "${money.balance}", installments: 18, first_due_date: "${date.+30d}"}
  - type: renegotiation.failed
    summary: A renegotiation was refused.
    assumed: *guess
    data: {loan: *loan, reason: Prazo acima do máximo do regulamento}
  - type: webhook.test
    summary: The test event, which ignores the event_types filter.
    assumed: The fields.
    v1_status: test
    data: {message: Evento de teste. Nenhuma ação é necessária.}
  - type: legacy.completed
    summary: The v1 status "completed", which IORQ no longer emits. Only v1 webhooks get it.
    assumed: The fields. The name is hooksim's own, since v2 has no type for it.
    v1_status: completed
    v1_only: true
    data: {loan: *loan}
