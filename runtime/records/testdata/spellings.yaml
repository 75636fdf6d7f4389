version: 1
name: venue
resources:
  gig:
    dateOrder: dmy
    schema:
      type: object
      properties:
        name: {type: string}
        starts: {type: string, format: time}
        day: {type: string, format: date}
        fee: {type: number}
        currency: {enum: [EUR, USD]}
        paid: {type: boolean}
