<?xml version="1.0" encoding="UTF-8"?>
<!-- Only the outline of an invoice. -->
<rsm:CrossIndustryInvoice xmlns:rsm="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"/>
